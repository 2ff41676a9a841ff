"""What a study can measure: curves over a run, and scores that sum a run up in one number."""

from typing import NamedTuple


class Measure(NamedTuple):
    title: str
    short: str
    help: str
    is_share: bool = False


class Score(NamedTuple):
    title: str
    heading: str  # short, for a table's column
    help: str
    lower_is_better: bool = False
    is_share: bool = False
    counts_steps: bool = False  # then more is better in a world where the aim is to last
    needs: str = ""  # the measure without which it is not computed
    is_count: bool = False  # then a variant has the most, and not the highest


MEASURES = {
    "reward": Measure(
        "Training reward", "Reward", "What an episode earned while the agent was still exploring."
    ),
    "greedy": Measure(
        "Greedy score", "Greedy score", "What the table would earn if the agent stopped exploring."
    ),
    "epsilon": Measure(
        "Exploration ε", "Exploration ε", "The chance of a random action; with softmax, the temperature."
    ),
    "length": Measure("Episode length", "Episode length", "How many steps an episode took."),
    "optimal": Measure(
        "Optimal actions",
        "Optimal actions",
        "How often the agent chose best where the choice mattered.",
        True,
    ),
    "error": Measure(
        "Value error", "Value error", "The root mean square distance of the state values from the exact ones."
    ),
    "start_error": Measure(
        "Squared error at the start",
        "Start error",
        "The squared error of the value of an episode's first state.",
    ),
    "discounted": Measure(
        "Greedy return", "Greedy return", "The discounted return of the table, played without exploring."
    ),
    "episodes": Measure("Episodes finished", "Episodes done", "How many episodes fit into so many steps."),
}
DEFAULT_MEASURES = ("reward", "greedy", "epsilon", "length")
GREEDY_MEASURES = {"greedy": "reward", "discounted": "discounted"}  # and their field of an Performance
STEPS = "steps"  # always kept, since any curve can be drawn against it

SCORES = {
    "mean_reward": Score("Average reward", "Average", "The mean over all training episodes."),
    "final_reward": Score("Final reward", "Final", "The mean over the last tenth of the episodes."),
    "greedy_reward": Score("Greedy score", "Greedy", "What the final table earns without exploring."),
    "greedy_steps": Score(
        "Greedy episode length",
        "Greedy steps",
        "The steps that the final table takes without exploring.",
        True,
        counts_steps=True,
    ),
    "greedy_return": Score(
        "Greedy return",
        "Return",
        "The discounted return of the final table, without exploring.",
        needs="discounted",
    ),
    "mean_length": Score(
        "Average episode length", "Steps", "The mean steps of a training episode.", True, counts_steps=True
    ),
    "later_length": Score(
        "Average length after episode 1",
        "Later steps",
        "The mean steps of a training episode, leaving out the first, which starts from no knowledge.",
        True,
        counts_steps=True,
    ),
    "episodes_done": Score(
        "Episodes finished",
        "Episodes",
        "How many episodes a run of so many steps got through.",
        is_count=True,
    ),
    "episodes_to_reach": Score(
        "Episodes to reach the target",
        "To reach",
        "The episodes until the mean training reward is as high as the study asks, or else all of them.",
        True,
        is_count=True,
    ),
    "updates": Score(
        "Updates to a nearly shortest way",
        "Updates",
        "The updates until a greedy episode is at most a fifth longer than the optimal; all, if it never is.",
        True,
        is_count=True,
    ),
    "final_optimal": Score(
        "Final optimal share",
        "Optimal",
        "The share of optimal actions in the last tenth of the episodes.",
        is_share=True,
        needs="optimal",
    ),
    "mean_error": Score(
        "Average value error", "Mean error", "The mean of the value error's curve.", True, needs="error"
    ),
    "final_start_error": Score(
        "Final squared error at the start",
        "Start error",
        "That error after the last episode.",
        True,
        needs="start_error",
    ),
    "final_error": Score(
        "Final value error", "Value error", "The value error after the last episode.", True, needs="error"
    ),
}
# Kept beside a run's scores, to explain its greedy one: the share of greedy episodes that time out.
# It is NaN without a goal, since lasting until the limit may then be the aim.
CIRCLING = "circling"
REACHED = "reached"  # likewise: whether the run ever reached the study's target
COLUMN = {name: column for column, name in enumerate([*SCORES, CIRCLING, REACHED])}
