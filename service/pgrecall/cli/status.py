import click

from pgrecall.cli.common import agent_option, call, json_option
from pgrecall.cli.repository import scope_option
from pgrecall.cli.terminal import print_json, say
from pgrecall.operations.memory_status import JudgeState, memory_status


@click.command("status")
@scope_option("*", "Count only these scopes.")
@agent_option
@json_option
def command(scope: str, agent: str, as_json: bool) -> None:
    """Show what is stored, and whether search by meaning works."""
    status = call(memory_status, agent, {"scope": scope}, needs_model=True)
    if as_json:
        return print_json(status.as_dict())
    say(f"Search by meaning  {f'on, with {status.model}' if status.semantic else f'off. {status.message}'}")
    behind = f"{status.index.pending} passages to embed" if status.index.pending else "memories to compare"
    behind = "text to rebuild" if status.text_rebuild else behind
    say(f"Index              {behind if status.index.stale else 'up to date'}")
    if rebuild := status.rebuild:
        say(f"Building           {rebuild.model}: {rebuild.done} of {rebuild.total} passages")
    if status.text_rebuild:
        say(f"Rebuilding text    {status.text_rebuild.scopes} scopes to go")
    if classifier := status.classifier:
        note = f". {classifier.message}" if classifier.message else ""
        say(f"Classifier         {classifier.model or 'off'}: {classifier.pending:,} pairs to read{note}")
    if reranker := status.reranker:
        say(f"Reranker           {reranker.model}{f'. {reranker.message}' if reranker.message else ''}")
    if judge := status.judge:
        say(f"Judge              {judge.pending:,} pairs to read. {_model_use(judge)}")
    if distiller := status.distiller:
        say(f"Distilling         {distiller.pending:,} conversations to read. {_model_use(distiller)}")
    more = f" and {status.scope_count - len(status.scopes):,} more" if status.next_cursor else ""
    say(f"Scopes             {', '.join(status.scopes) or 'none yet'}{more}")
    if status.languages:
        say(f"Languages          {', '.join(f'{name}: {language}' for name, language in status.languages.items())}")
    say(f"Stored             {', '.join(f'{name} {count:,}' for name, count in status.counts)}")
    for warning in status.warnings or ():
        say(f"Warning            {warning}", fg="yellow")
    return None


def _model_use(state: JudgeState) -> str:
    tokens = state.input_tokens_today + state.output_tokens_today
    used = state.model and f"{state.model}: {state.calls_today:,} calls and {tokens:,} tokens today."
    return " ".join(filter(None, (used, state.message)))
