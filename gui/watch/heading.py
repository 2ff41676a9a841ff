"""What the heading says of the run on show."""

from experiments.config.description import Description, description_of, environment_title
from experiments.wording import number
from playback.messages import Frame, Opened, Subject


def description_at(opened: Opened, frame: Frame) -> Description:
    if frame.plan is None and frame.script:
        subject = f"{opened.experiment.title} · {environment_title(opened.experiment)}"
        return Description(subject, frame.script.rule)
    if frame.plan is None:
        return description_of(opened.experiment, frame.place.parameters)
    method = frame.plan.method.replace("-", " ").capitalize()
    settings = f"γ = {number(frame.place.parameters['gamma'], 4)}" + ", in place" * frame.plan.in_place
    return Description(f"{method} · {environment_title(opened.experiment)}", settings)


def bookmark_at(frame: Frame) -> str:
    own = [mark for mark in frame.bookmarks if mark.own and frame.subject is Subject.TRAINING]
    here = ((count, mark) for count, mark in enumerate(own, 1) if mark.steps == frame.place.steps)
    return next((f"{mark.name} ({count} of {len(own)})" for count, mark in here), "")
