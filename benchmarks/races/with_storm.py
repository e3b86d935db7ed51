"""The side of Storm, a probabilistic model checker, with its default solver. That promises six digits."""

import tempfile
from pathlib import Path

import stormpy  # type: ignore[import-untyped, import-not-found, unused-ignore]

_DUEL = """
dtmc
{modules}
label "won" = b = 0;
"""
_FIGHTER = """
module fighter_{name}
  {name} : [0..{points}] init {points};
  [round] a > 0 & b > 0 -> 0.4 : true + {blows};
endmodule
"""


def long_duel(bonus: int, points: int) -> list[float]:
    def fighter(name: str) -> str:
        blows = " + ".join(f"0.075 : ({name}' = max(0, {name} - {face + bonus}))" for face in range(1, 9))
        return _FIGHTER.format(name=name, points=points, blows=blows)

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "duel.pm")
        path.write_text(_DUEL.format(modules=fighter("a") + fighter("b")))
        program = stormpy.parse_prism_program(str(path))
    properties = stormpy.parse_properties('P=? [F "won"]', program)
    model = stormpy.build_model(program, properties)
    result = stormpy.model_checking(model, properties[0], only_initial_states=True)
    return [result.get_value(model.initial_states[0])]
