"""Finding what is wrong with the files to train on."""

from htc_core.datasets.checks import Check, check_data
from htc_core.domain.settings import Settings
from htc_core.services.train.inputs import DataRequest, read_inputs


def check(request: DataRequest, settings: Settings) -> Check:
    data, dev, test, *_ = read_inputs(request)
    return check_data(data, dev, test, settings)
