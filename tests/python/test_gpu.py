"""Through the layer that the wheel carries, on lavapipe."""

import os
import subprocess
from pathlib import Path

import pytest

import hookline

OFFSCREEN = Path(__file__).parents[2] / "build/tests/vulkan/programs/offscreen"


def test_a_frame_is_captured_on_request_and_read_as_data_frames() -> None:
    drivers = ":".join(map(str, Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json")))
    with hookline.record(
        [OFFSCREEN, "reuse"],
        gpu=True,
        options=["--gpu-draws", "--sample-rate", "off"],
        env=os.environ | {"VK_ICD_FILENAMES": drivers},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as recording:
        assert recording.stdout is not None
        assert recording.stdout.readline() == b"ready\n"
        recording.capture_gpu_frame()
    capture = recording.capture

    assert len(capture.zones("GPU/early")) == 8
    assert list(capture.gpu.calls("submit")["name"]) == ["vkQueueSubmit"]
    assert capture.gpu.commands("dispatch")["parameters"].iloc[-1]["groupCountX"] == 1
    (dispatch,) = capture.gpu.draws().to_dict("records")
    assert (dispatch["labels"], dispatch["gpu_dur"] > 0) == ("early", True)
    state = capture.gpu.state(dispatch["command_id"]).set_index("slot")["description"]
    assert state["DescriptorSet compute 0"][0]["pBufferInfo"][0]["buffer"].startswith("shared")
    with pytest.raises(hookline.AnalysisError, match="no GPU hang"):
        capture.gpu.hangs()
