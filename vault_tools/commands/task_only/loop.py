"""The tasks `loop.*`: the steps of `memory learn`, one at a time."""

from vault_tools.core.session import Session
from vault_tools.services import run_records
from vault_tools.services.run_records import Learned, Reflect


def reflect(session: Session, request: Reflect) -> Learned:
    return Learned(run_records.record_run(session, request))


def suggest(session: Session, request: run_records.Weigh) -> Learned:
    return run_records.suggest(session, request)


def generate(session: Session, request: run_records.Weigh) -> Learned:
    return run_records.generate(session, request)
