import os
import subprocess
import sys


def test_a_second_build_of_opencv_is_named_with_its_cure(tmp_path):
    def stderr():
        paths = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
        command = [sys.executable, "-m", "gpvision", "--version"]
        return subprocess.run(command, env=os.environ | {"PYTHONPATH": paths}, capture_output=True).stderr

    assert stderr() == b""
    (tmp_path / "opencv_python-4.10.0.84.dist-info").mkdir()
    assert b"pip uninstall -y opencv-python opencv-python-headless" in stderr()
