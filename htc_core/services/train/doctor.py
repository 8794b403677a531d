"""Naming this machine's devices, and trying them."""

from htc_core.domain.devices import Machine
from htc_core.domain.progress import SILENT, Listener
from htc_core.services.requests import Request


class DoctorRequest(Request):
    trial: bool = True  # train a tiny model on each device


def doctor(request: DoctorRequest, listener: Listener = SILENT) -> Machine:
    from htc_core.training.diagnosis import examine

    machine = examine(request.trial, listener.tick("Trying each device"))
    listener.warn(*machine.problems)
    return machine


def device_rows(machine: Machine) -> list[list[str]]:
    """The first is the header."""
    outcomes = {True: "passed", False: "failed", None: "not tried"}
    return [["Device", "Name", "Precision", "GFLOP/s", "Trial training"]] + [
        [d.name, d.description, d.precision, f"{d.flops_per_second / 1e9:,.0f}", outcomes[d.works]]
        for d in machine.devices
    ]
