"""Draws three trails whose gaps widen along the way, and a study of them and Koza's trails.

Each gets 1.36 times the steps of walking it in order, as the John Muir trail does.
"""

import random
from pathlib import Path

SIDE, FOOD, SLACK = 40, 100, 200 / 147
HERE = Path(__file__).parent
Cell = tuple[int, int]


def walk(rng: random.Random) -> tuple[set[Cell], int] | None:
    """The food and the steps along one random path, or None if the path runs into itself."""
    path, food, (dx, dy), steps, gap = [(0, 0)], set[Cell](), (1, 0), 0, 0
    while len(food) < FOOD:
        for _ in range(rng.randint(3, 8)):
            x, y = (path[-1][0] + dx) % SIDE, (path[-1][1] + dy) % SIDE
            around = {((x + i) % SIDE, (y + j) % SIDE) for i in (-1, 0, 1) for j in (-1, 0, 1)}
            if around & set(path[:-3]):
                return None
            path.append((x, y))
            steps += 1
            gap = gap + 1 if gap < 3 and rng.random() < 0.6 * len(food) / FOOD else 0
            if gap == 0:
                food.add((x, y))
            if len(food) == FOOD:
                return food, steps
        dx, dy = rng.choice([(-dy, dx), (dy, -dx)])
        steps += 1
    return food, steps


def main() -> None:
    trails = [("santa-fe", 400), ("los-altos", 3000)]
    for number in (1, 2, 3):
        rng = random.Random(number)
        while (drawn := walk(rng)) is None:
            pass
        food, steps = drawn
        rows = ["".join(".#"[(x, y) in food] for x in range(SIDE)) for y in range(SIDE)]
        (HERE / f"drawn-{number}.txt").write_text("S" + "\n".join(rows)[1:] + "\n")
        trails.append((f"drawn-{number}.txt", round(SLACK * steps)))

    study = '# Written by generate.py.\nseeds = "0..100"\nevaluations = 250_000\n'
    for trail, steps in trails:
        for preset in ("ant", "ant-fcea"):
            study += (
                f'\n[[experiment]]\nlabel = "{preset} on {Path(trail).stem}"\nfrom = "{preset}"\n'
            )
            study += f'set.task = {{ trail = "{trail}", steps = {steps} }}\n'
    (HERE / "unseen.toml").write_text(study)


if __name__ == "__main__":
    main()
