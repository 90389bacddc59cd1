"""`explorable check`: all that a build checks, and agreement with plain Python. It writes no site."""

from pathlib import Path

from ..build.pipeline import make_site
from ..build.scenarios import check_scenarios
from .running import running
from .terminal import counted, print_table, say


def check(project: Path, jobs: int | None, scheduler: str | None, public_data: bool) -> None:
    with running(project, jobs, scheduler, public_data) as run:
        site = make_site(run)
        scripts = [article.script for article in site.articles if article.page.outcome.controls]
        positions = check_scenarios(run, site.context, scripts)
    run.stop_on_problems()
    if positions:
        rows = [(script.file, f"{positions[script.file]:,}") for script in scripts]
        print_table(("Agrees with plain Python", "Positions"), rows)
    links = sum(len(article.page.body.links) for article in site.articles)
    say(f"Checked {counted(len(site.articles), 'chapter')} and {counted(links, 'link')}. No problems.", colour="green")
