"""The peer's coin page: the densities written by hand as Vega expressions. Takes the file to write."""

import sys

import altair as alt


def slider(name: str, low: float, high: float, step: float, value: float) -> alt.Parameter:
    return alt.param(name=name, value=value, bind=alt.binding_range(min=low, max=high, step=step, name=name))


def log_gamma(z: str) -> str:
    """Stirling's series three steps up, since Vega has no gamma function."""
    up = f"({z} + 3)"
    series = f"({up} - 0.5) * log({up}) - {up} + 0.9189385332 + 1 / (12 * {up}) - 1 / (360 * pow({up}, 3))"
    return f"({series} - log(({z}) * ({z} + 1) * ({z} + 2)))"


shapes = {
    "prior": ("alpha", "beta"),
    "likelihood": ("heads + 1", "tails + 1"),
    "posterior": ("alpha + heads", "beta + tails"),
}
params = [slider("alpha", 0.5, 10, 0.5, 2), slider("beta", 0.5, 10, 0.5, 2)]
params += [slider("heads", 0, 20, 1, 7), slider("tails", 0, 20, 1, 3)]
densities = {}
for name, (a, b) in shapes.items():
    params.append(alt.param(name=f"{name}_scale", expr=f"{log_gamma(f'{a} + {b}')} - {log_gamma(a)} - {log_gamma(b)}"))
    densities[name] = f"exp({name}_scale + ({a} - 1) * log(datum.theta) + ({b} - 1) * log(1 - datum.theta))"

mean = "'The posterior mean is ' + format((alpha + heads) / (alpha + beta + heads + tails), '.3f')"
chart = (
    alt.Chart(alt.sequence(0.0025, 1, 0.005, as_="theta"), title=alt.Title(alt.expr(mean)), width=600, height=300)
    .transform_calculate(**densities)
    .transform_fold(list(shapes), as_=["curve", "density"])
    .mark_line()
    .encode(x="theta:Q", y="density:Q", color="curve:N")
    .add_params(*params)
)
chart.save(sys.argv[1], inline=True, embed_options={"renderer": "svg", "actions": False})
