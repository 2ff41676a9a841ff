"""`tdlab compile`"""

from concurrent.futures import as_completed

from cli.output import progress_bar
from engine.errors import InputError


def compile_all() -> None:
    """Compile all built-in content now, so that no first use has to wait."""
    from engine.jit import cache
    from engine.tasks.job import cores
    from experiments.precompiling.targets import Target, everything
    from experiments.studies.workers import LocalWorkers

    targets, workers = [target for target in everything() if not target.is_compiled], LocalWorkers(cores())
    try:
        with progress_bar("Compiling", len(targets)) as report:
            futures = [workers.submit(Target.compile, target, compiles=False) for target in targets]
            for done, future in enumerate(as_completed(futures), 1):
                future.result()
                report(done)
    finally:
        workers.close()
    if not all(target.is_compiled for target in targets):
        raise InputError(f"cannot write to {cache.root()}. Name another folder in TDLAB_CACHE.")
    print("All built-in content is compiled.")
