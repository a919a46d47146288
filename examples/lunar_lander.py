"""Land on the moon: pip install "gymnasium[box2d]", then python lunar_lander.py [EVALUATIONS]"""

import sys

import muir

result = muir.evolve("LunarLander-v3", evaluations=int(sys.argv[1]) if sys.argv[1:] else None)
print(f"{'Solved' if result.solved else 'Not solved'} in {result.seconds:.1f} s")
print(muir.evaluate(result, episodes=100, seed=2))
print(*muir.export(result, "c", result.folder / "c"), sep="\n")
