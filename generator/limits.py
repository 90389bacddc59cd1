"""The sizes past which a build refuses. Each can be raised under [limits] in site.toml."""

from msgspec import Struct


class Limits(Struct, frozen=True):
    table_calls: int = 500_000
    table_bytes: int = 20_000_000
    array_size: int = 5_000_000
    loop_steps: int = 20_000_000
    graph_size: int = 50_000
    figure_rows: int = 100_000
    frames: int = 300
    widget_seconds: int = 120
    claim_positions: int = 200_000
    chapter_bytes: int = 2_000_000
    nesting: int = 40
    export_rows: int = 200_000
    cache_bytes: int = 1_000_000_000
