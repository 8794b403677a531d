import pytest
import torch
from torch.testing import assert_close

from htc_core import Settings, UserError
from htc_core.model import int8
from htc_core.model.encoder import load_encoder
from tests.support import FAMILIES, build_encoder

x86 = pytest.mark.skipif(not int8.has_int8(), reason="this CPU has no AVX2")


@x86
def test_each_row_is_rounded_on_a_scale_of_its_own():
    linear = torch.nn.Linear(2, 1)
    linear.weight.data, linear.bias.data = torch.tensor([[63.0, -20.4]]), torch.tensor([0.5])
    inputs = torch.tensor([[[127.0, 9.7], [-0.127, 0.0032], [0, 0]]])  # steps of 1, of 0.001, and none
    expected = [127 * 63 - 10 * 20 + 0.5, -0.127 * 63 - 0.003 * 20 + 0.5, 0.5]
    assert_close(int8.Int8Linear(linear)(inputs), torch.tensor(expected)[None, :, None])


@x86
@pytest.mark.parametrize("family", FAMILIES)
def test_every_family_gives_nearly_the_same_vectors(tmp_path, family):
    encoder = (
        load_encoder(Settings(encoder=str(build_encoder(tmp_path, family)))).eval().requires_grad_(False)
    )
    window = encoder.tokenizer.window(encoder.tokenizer(["the walrus was late", "a"]), torch.device("cpu"))
    exact = encoder.read(window)
    int8.quantize(encoder.transformer)
    assert 0 < (encoder.read(window) - exact).abs().max() < 0.05


def test_another_cpu_is_told_to_leave_the_flag_out(monkeypatch):
    monkeypatch.setattr(int8, "has_int8", lambda: False)
    with pytest.raises(UserError, match="Leave the flag out"):
        int8.quantize(torch.nn.Linear(2, 2))
