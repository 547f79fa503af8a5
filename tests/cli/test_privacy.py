import os
import subprocess
import sys

RUN = "import numpy, segengine.network as n; n.shipped('edge')(numpy.zeros((16, 16, 16), 'int8'))"


def test_running_a_network_leaves_no_identifier_in_the_home_folder(tmp_path):
    settings = {name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "XDG_", "CI"))}
    subprocess.run([sys.executable, "-c", RUN], env=settings | {"HOME": str(tmp_path)}, check=True)
    assert not list(tmp_path.rglob("*onnxruntime*"))
