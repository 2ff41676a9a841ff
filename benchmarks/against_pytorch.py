"""Holds updates of DQN and of REINFORCE to PyTorch's, from the same weights and the same steps.

    .venv/bin/python benchmarks/against_pytorch.py PYTHON

PYTHON is one that has torch. It compares several updates, since Adam's first shows only a gradient's signs.
"""

import json
import subprocess
import sys
from typing import Any

ALPHA, BETA, GAMMA, UPDATES = 0.001, 0.003, 0.99, 5
TOLERANCE = 0.01  # of one step of Adam, which is about α


def listed(network: Any, weights: Any) -> list[list[Any]]:
    return [[part.tolist() for part in layer] for layer in network.split_layers(weights)]


def start(*settings: str) -> Any:
    from experiments.config.reading import apply_settings, check
    from experiments.runs.run import Run

    shared = (
        "agent.approximator=network",
        "agent.layers=[64, 64]",
        f"agent.alpha={ALPHA}",
        f"agent.gamma={GAMMA}",
    )
    return Run(check(apply_settings({"env": {"id": "CartPole-v1"}}, (*shared, *settings))), "python")


def dqn_case(double: bool) -> dict[str, Any]:
    run = start(
        "agent.algorithm=dqn", f"agent.double={double}", "agent.learning_starts=200", "agent.train_every=1"
    )
    network, buffer, batches = run.trainer.rule.q.function, run.trainer.rule.batch.buffer, []
    first = listed(network, network.parameters)
    run.advance(steps=199)
    for _ in range(UPDATES):
        run.advance(steps=1)
        inputs = (buffer.observed[buffer.drawn] - network.middle) / network.reach
        parts = inputs[:, 0], buffer.cells[buffer.drawn, 2], buffer.rewards[buffer.drawn], inputs[:, 1]
        batches.append([part.tolist() for part in (*parts, buffer.cells[buffer.drawn, 3])])
    return {
        "first": [first],
        "last": [listed(network, network.parameters)],
        "batches": batches,
        "double": double,
    }


def reinforce_case() -> dict[str, Any]:
    run = start("agent.algorithm=reinforce", f"agent.critic_alpha={BETA}")
    networks = run.trainer.rule.q.function, run.trainer.rule.critic.function
    first, episodes = [listed(network, network.parameters) for network in networks], []
    for _ in range(UPDATES):
        steps: list[Any] = []
        while not steps or run.episode_step:
            run.advance(steps=1)
            step = run.trainer.last_step()
            inputs = (step.before.astype("float32") - networks[0].middle) / networks[0].reach
            steps.append((inputs.tolist(), step.action, step.reward))
        episodes.append(list(zip(*steps, strict=True)))
    return {
        "first": first,
        "last": [listed(each, each.parameters) for each in networks],
        "episodes": episodes,
    }


def in_pytorch(case: dict[str, Any]) -> tuple[float, float]:
    """The most that any weight moved, and the most by which any ends apart from tdlab's."""
    import torch  # type: ignore[import-not-found]

    def network(layers: list[Any]) -> Any:
        parts = []
        for weights, biases in layers:
            parts += [linear := torch.nn.Linear(len(weights), len(biases)), torch.nn.ReLU()]
            linear.weight.data, linear.bias.data = torch.tensor(weights).T.contiguous(), torch.tensor(biases)
        return torch.nn.Sequential(*parts[:-1])

    def flat(networks: Any) -> Any:
        return torch.cat([part.detach().flatten() for each in networks for part in each.parameters()])

    learned, target = [network(layers) for layers in case["first"]], network(case["first"][0])
    groups = [
        {"params": each.parameters(), "lr": rate} for each, rate in zip(learned, (ALPHA, BETA), strict=False)
    ]
    adam = torch.optim.Adam(groups)
    for parts in case.get("batches") or case["episodes"]:
        states, actions, rewards, *rest = map(torch.tensor, parts)
        if rest:
            after, terminated = rest
            with torch.no_grad():
                best = (learned[0] if case["double"] else target)(after).argmax(1, keepdim=True)
                goal = rewards + GAMMA * (1 - terminated) * target(after).gather(1, best)[:, 0]
            loss = (
                torch.nn.functional.mse_loss(learned[0](states).gather(1, actions[:, None])[:, 0], goal) / 2
            )
        else:
            discounts = GAMMA ** torch.arange(len(rewards))
            returns = (rewards * discounts).flip(0).cumsum(0).flip(0) / discounts
            advantages = returns - learned[1](states)[:, 0]
            chosen = torch.distributions.Categorical(logits=learned[0](states)).log_prob(actions)
            loss = (advantages**2 / 2 - advantages.detach() * chosen).sum()
        adam.zero_grad()
        loss.backward()
        adam.step()
    first, last = (flat(map(network, case[when])) for when in ("first", "last"))
    return float((last - first).abs().max()), float((flat(learned) - last).abs().max())


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    if sys.argv[1] == "--in-pytorch":
        print(json.dumps([in_pytorch(case) for case in json.load(sys.stdin)]))
        return
    cases = {
        "DQN": dqn_case(False),
        "Double DQN": dqn_case(True),
        "REINFORCE with a baseline": reinforce_case(),
    }
    command, given = [sys.argv[1], "-I", __file__, "--in-pytorch"], json.dumps(list(cases.values()))
    results = json.loads(
        subprocess.run(command, input=given, stdout=subprocess.PIPE, text=True, check=True).stdout
    )
    for name, (moved, apart) in zip(cases, results, strict=True):
        print(f"{name:28}weights moved by up to {moved:.1e}, and differ from PyTorch's by up to {apart:.1e}")
    sys.exit(any(apart > TOLERANCE * ALPHA for _, apart in results))


if __name__ == "__main__":
    main()
