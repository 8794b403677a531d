"""A BERT that transformers has loaded, and that can be trained and saved."""

from htc_core.encoders.cpu_bert.bert import CpuBert
from htc_core.encoders.cpu_bert.reading import FrozenBert


class TrainableBert(CpuBert):
    def reader(self) -> FrozenBert:
        reader = FrozenBert(self.module, self.config)
        reader.frozen_layers = self.frozen_layers
        return reader
