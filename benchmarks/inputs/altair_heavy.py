"""The peer's heavy figures, each with the formula of our chapter as a Vega expression. Writes NAME-RENDERER.html."""

import altair as alt


def chart(rows: int, width: int = 620, height: int = 290, **formulas: str) -> alt.Chart:
    turn = alt.param(name="turn", value=2, bind=alt.binding_range(min=1, max=3, step=0.02, name="turn"))
    base = alt.Chart(alt.sequence(0, rows, as_="i"), width=width, height=height).add_params(turn)
    for name, formula in formulas.items():
        base = base.transform_calculate(**{name: formula})
    return base


unit = alt.Scale(domain=[-1, 1])
charts = {
    "points": chart(
        10_000, r="sqrt(datum.i / 10000)", x="datum.r * cos(turn * datum.i)", y="datum.r * sin(turn * datum.i)"
    )
    .mark_point(filled=True, size=30, opacity=0.7)
    .encode(alt.X("x:Q", scale=unit), alt.Y("y:Q", scale=unit)),
    "line": chart(20_000, t="datum.i / 1000", y="sin(turn * datum.t) * cos(datum.t * datum.t / 4)")
    .mark_line(strokeWidth=2.25, strokeJoin="round", order=False)
    .encode(alt.X("t:Q", scale=alt.Scale(domain=[0, 20])), alt.Y("y:Q", scale=unit)),
    "image": chart(
        256 * 256,
        width=512,
        height=512,
        x="datum.i % 256",
        y="floor(datum.i / 256)",
        z="sin(turn * datum.x / 32 + cos(turn * datum.y / 32) * datum.x / 32)",
    )
    .mark_rect()
    .encode(
        alt.X("x:O", axis=None),
        alt.Y("y:O", axis=None),
        alt.Color("z:Q", scale=alt.Scale(domain=[-1, 1], scheme="viridis")),
    ),
}
for name, each in charts.items():
    for renderer in ("canvas", "svg"):
        each.save(f"{name}-{renderer}.html", inline=True, embed_options={"renderer": renderer, "actions": False})
