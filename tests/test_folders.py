import numpy as np
from safetensors.numpy import save_file

from spacy_causal.folders import staged


def test_weights_are_as_readable_as_the_files_beside_them(tmp_path):
    (tmp_path / "model").mkdir(mode=0o700)
    with staged(tmp_path / "model") as new:
        (new / "part").mkdir()
        (new / "part/notes.txt").touch()
        save_file({"a": np.zeros(1)}, new / "part/weights.safetensors")
    assert len({file.stat().st_mode for file in (tmp_path / "model/part").iterdir()}) == 1
