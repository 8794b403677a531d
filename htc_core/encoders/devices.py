"""Which device to compute on, in which precision, and how fast it is."""

import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache

import numpy as np
import torch

from htc_core.domain.devices import Device
from htc_core.domain.errors import UserError, first_line
from htc_core.domain.messages import action
from htc_core.domain.process_settings import among_threads

_HALVES = {"bf16": torch.bfloat16, "fp16": torch.float16}
_PROBE_SECONDS = 0.6  # idle cores take a while to reach their speed

mps_chosen = threading.Event()  # by anything in this process
_mps_lock = threading.RLock()


def cuda_cards() -> list[torch.device]:
    # The count alone also takes in cards whose driver is too old, and any question about those raises.
    return [torch.device("cuda", i) for i in range(torch.cuda.is_available() and torch.cuda.device_count())]


def has_kernels(card: torch.device) -> bool:
    """Machine code runs on later cards of its own generation, and PTX on any later card."""
    built = [name.rstrip("af").split("_") for name in torch.cuda.get_arch_list() if not torch.version.hip]
    major, minor = torch.cuda.get_device_capability(card)
    return not built or any(
        int(version) <= 10 * major + minor and (kind == "compute" or int(version) // 10 == major)
        for kind, version in built
    )


def device_name(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    return "Apple GPU" if device.type == "mps" else device.type.upper()


def available_devices() -> dict[str, str]:
    """The devices that this torch can use, with their descriptions. `auto` takes the first."""
    try:
        devices = {str(card): device_name(card) for card in cuda_cards() if has_kernels(card)}
    except (RuntimeError, torch.cuda.DeferredCudaCallError) as error:
        raise UserError(
            f"CUDA could not start ({first_line(error)}). Restart the machine, or choose the device cpu."
        ) from error
    others = ["cpu", "mps"] if torch.backends.mps.is_available() else ["cpu"]
    return devices | {name: device_name(torch.device(name)) for name in others}


def choose_device(name: str) -> torch.device:
    """`auto` is CUDA where there is one, else the CPU, and never MPS. `cpu` asks no driver anything."""
    if name == "cpu":
        return torch.device(name)
    devices = list(available_devices())
    wanted = {"auto": devices[0], "cuda": "cuda:0"}.get(name, name)
    if wanted not in devices:
        raise UserError(
            f"This machine has no device {name!r}. Use auto or {', '.join(devices)}. "
            f"If a GPU is missing, {action('doctor')} says why."
        )
    if wanted == "mps":
        mps_chosen.set()
    return torch.device(wanted)


@contextmanager
def one_thread_on_mps() -> Iterator[None]:
    """For all that computes on the model's device, as two threads on MPS can abort the process."""
    with _mps_lock if mps_chosen.is_set() else nullcontext():
        yield


def to_device(array: np.ndarray, device: torch.device) -> torch.Tensor:
    """To CUDA it goes from pinned memory, so that the host need not wait for the copy."""
    tensor = torch.from_numpy(array)
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor.to(device)


def runs_ahead(device: torch.device) -> bool:
    """Whether the host only queues the work, so that reading any value makes it wait."""
    return device.type != "cpu"


@cache
def _cpu_has_bf16() -> bool:
    """In hardware. Any other CPU imitates it, far slower than it computes in fp32."""
    capabilities = torch.cpu.get_capabilities()
    return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))


def has_onednn(device: torch.device, half: bool) -> bool:
    """Whether torch's oneDNN kernels run here at full speed, in bf16 or else in fp32."""
    return device.type == "cpu" and _is_x86_with_onednn() and (_cpu_has_bf16() or not half)


@cache
def _is_x86_with_onednn() -> bool:
    return torch.backends.mkldnn.is_available() and bool(torch.cpu.get_capabilities().get("avx2"))


@among_threads
def _allowing_bf16() -> Iterator[None]:
    matmul = torch.backends.mkldnn.matmul  # type: ignore[attr-defined]
    before, matmul.fp32_precision = matmul.fp32_precision, "bf16"
    try:
        yield
    finally:
        matmul.fp32_precision = before


@cache
def _onednn_keeps_fp32() -> bool:
    """When it is allowed to round to bf16. With AMX it does round."""
    if not _cpu_has_bf16() or torch.cpu.get_capabilities().get("amx_bf16"):
        return False
    fine = torch.full((256, 256), 1 + 2**-20)
    with _allowing_bf16(), computing_in("fp32", fine.device):
        return torch.equal(fine @ torch.eye(256), fine)


def fastest_fp32() -> AbstractContextManager[None]:
    """On an AMD with AVX-512, oneDNN multiplies twice as fast as MKL. Torch picks it once bf16 is allowed."""
    return _allowing_bf16() if _onednn_keeps_fp32() else nullcontext()


def fastest_precision(device: torch.device) -> str:
    """fp32, bf16 or fp16."""
    if device.type == "cuda":
        return "bf16" if torch.cuda.get_device_capability(device)[0] >= 8 else "fp16"
    return "bf16" if device.type == "cpu" and _cpu_has_bf16() else "fp32"


def computing_in(precision: str, device: torch.device) -> torch.autocast:
    half = _HALVES.get(precision)
    return torch.autocast(device.type, half, enabled=half is not None)


def _flops_per_second(device: torch.device, dtype: torch.dtype) -> float:
    size = 4096 if device.type == "cuda" else 768
    matrix = torch.ones(size, size, device=device, dtype=dtype)
    seconds: list[float] = []
    while len(seconds) < 3 or sum(seconds) < _PROBE_SECONDS:
        start = time.perf_counter()
        (matrix @ matrix)[0, 0].item()
        seconds.append(time.perf_counter() - start)
    return 2 * size**3 / min(seconds)


@cache
def measure(device: torch.device) -> Device:
    with fastest_fp32():
        precision, full = fastest_precision(device), _flops_per_second(device, torch.float32)
    half = _HALVES.get(precision)
    return Device(
        name=str(device),
        description=device_name(device),
        precision=precision,
        flops_per_second=_flops_per_second(device, half) if half else full,
        fp32_flops_per_second=full,
    )


def is_out_of_memory(error: BaseException) -> bool:
    if isinstance(error, torch.OutOfMemoryError | MemoryError):
        return True
    return isinstance(error, RuntimeError) and any(
        words in str(error) for words in ("out of memory", "can't allocate memory", "not enough memory")
    )
