"""Match steps a second of Muir's soccer and of VMAS's football, on one core each."""

from functools import partial

from common import instruction_sets, interleaved, muir, prepare, seconds

BATCHES = (2048, 16384)
STEPS = 3


def muir_rate(players: int, simd: str) -> float:
    """A whole training run, in which both teams think."""
    budget = {"stop.generations": 2, "episodes.validation": 1, "episodes.test": 1}
    result = muir("run", "soccer", settings={"task.players": players, **budget}, simd=simd)
    return float(result["steps"] / result["seconds"])


def vmas_rate(players: int, batch: int, scripted: bool) -> float:
    """Actions are drawn beforehand. With `scripted`, VMAS's own heuristic plays one side."""
    import torch
    import vmas

    torch.set_num_threads(1)
    sides = {"n_blue_agents": players, "n_red_agents": players, "ai_red_agents": scripted}
    env = vmas.make_env("football", num_envs=batch, device="cpu", seed=0, **sides)
    actions = env.get_random_actions()
    with torch.no_grad():
        env.step(actions)
        return STEPS * batch / seconds(lambda: [env.step(actions) for _ in range(STEPS)])


if __name__ == "__main__":
    prepare()
    for players in (5, 11):
        contenders = {name: partial(muir_rate, players, name) for name in instruction_sets()}
        for scripted in (False, True):
            batch = max(BATCHES, key=lambda batch: vmas_rate(players, batch, scripted))
            name = f"VMAS, {'one side scripted' if scripted else 'physics alone'}, {batch} matches"
            contenders[name] = partial(vmas_rate, players, batch, scripted)
        rates = interleaved(contenders, rounds=3)
        fastest = max(rate for name, rate in rates.items() if name.startswith("VMAS"))
        for name, rate in rates.items():
            print(f"{players} a side, {name}: {rate:,.0f} a second, {rate / fastest:.1f}x")
