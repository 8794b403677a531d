"""From a request to all that a new run is made of, with every check, before anything is written."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from htc_core.collection.store import Store
from htc_core.datasets.checks import Check, check_data, with_coverage
from htc_core.datasets.sentences import Corpus, make_corpus
from htc_core.datasets.splits import NO_HISTORY, Splits, make_splits
from htc_core.domain.documents import Dataset
from htc_core.domain.errors import UserError
from htc_core.domain.messages import argument, setting
from htc_core.domain.settings import PARTS, Settings
from htc_core.encoders.published import with_declared_length
from htc_core.encoders.token_coverage import encoder_shape
from htc_core.files.read import read_texts
from htc_core.runs import layout, lineage
from htc_core.runs.creation import Blueprint, make_manifest
from htc_core.runs.pretraining import leak_warnings
from htc_core.runs.records import Lineage
from htc_core.runs.run import Run
from htc_core.runs.workspace import Workspace
from htc_core.services.train.collection_inputs import read_collection, settings_for
from htc_core.services.train.inputs import DataRequest, TrainingInputs, read_inputs


class TrainRequest(DataRequest):
    settings: Settings = Settings()
    from_run: Path | None = None
    collection: str | None = None  # in place of any file

    def parent(self) -> Run | None:
        return Workspace().find(self.from_run) if self.from_run else None

    def store(self) -> Store | None:
        if self.collection is None:
            return None
        if any(
            source is not None
            for source in (self.data, self.dev, self.test, self.taxonomy, self.pool, self.index)
        ):
            raise UserError("A collection brings its own texts and tree. Add other files to it first.")
        return Store.find(self.collection, Workspace())

    def read(self) -> TrainingInputs:
        if store := self.store():
            texts = self.unlabelled
            corpus = texts if texts is None or isinstance(texts, Dataset) else read_texts(texts)
            return read_collection(store, self.settings)._replace(unlabelled=corpus)
        parent = self.parent()
        return read_inputs(self, parent.manifest.data.options if parent else None)


class TrainingPlan(NamedTuple):
    check: Check
    splits: Splits
    corpus: Corpus | None
    descent: tuple[Run, Lineage] | None
    warnings: list[str]

    def blueprint(self, settings: Settings) -> Blueprint:
        data, parent = (
            replace(self.check.data, warnings=self.warnings),
            self.descent[0] if self.descent else None,
        )
        return Blueprint(
            make_manifest(data, self.splits, settings, parent), self.splits, self.corpus, self.descent
        )


def plan(inputs: TrainingInputs, settings: Settings, parent: Run | None) -> TrainingPlan:
    data, dev, test, unlabelled, pool, index = inputs
    if not data.documents and (settings.flat or settings.seen_labels_only or not settings.name_encoding):
        raise UserError(
            "With no examples the model has only the labels' names to go by, and these settings rule that "
            "out. Add labelled texts, or leave the settings as they come."
        )
    if pool and not settings.recipe.warm_start:
        raise UserError(f"The {settings.preset} preset cannot use a pool. Leave {argument('pool')} out.")
    history = lineage.history(parent) if parent else NO_HISTORY
    if parent and not (index or data.origin):
        index = parent.index.within(data.taxonomy)
    splits = make_splits(data, dev, test, settings, history, pool, index)
    if parent and not data.given_taxonomy:
        splits = replace(splits, taxonomy=splits.taxonomy.described_by(parent.taxonomy))
    if not splits.trains_by_steps and not (
        settings.generator == "aligned" and settings.positives == "generator"
    ):
        raise UserError(
            "That generator, or those positives, act only in fine-tuning, which takes a dev split. "
            f"Add examples, or set {setting('dev_share')}."
        )
    corpus = make_corpus(unlabelled, splits.held_out_texts) if unlabelled else None
    check = with_coverage(check_data(data, dev, test, settings), splits.sample_texts, settings)
    warnings = check.warnings + splits.warnings + leak_warnings(settings.encoder, splits.held_out_texts)
    labelled = (document for part in (data, dev, test) if part for document in part.documents)
    warnings += index.contradictions(labelled, splits.taxonomy)
    descent = (parent, lineage.descent(parent, splits.taxonomy, history.learned)) if parent else None
    return TrainingPlan(check, splits, corpus, descent, warnings + (corpus.warnings if corpus else []))


def final_settings(request: TrainRequest) -> Settings:
    """As the run will have them."""
    settings, parent = request.settings, request.parent()
    if parent is None:
        settings = settings_for(store, settings) if (store := request.store()) else settings
        return sized(anchored(with_declared_length(settings, settings.encoder)), settings.encoder)
    before = parent.manifest.settings
    if request.unlabelled is not None:
        raise UserError("A run that starts from another cannot pre-train too. Leave one of the two out.")
    if not parent.has_model:
        raise UserError(f"The run {parent.name!r} has no trained model to start from. Choose another.")
    if not settings.recipe.can_start_from(before.recipe):
        raise UserError(
            f"The run {parent.name!r} has the {before.preset} preset, whose model differs from "
            f"{settings.preset}'s. Use {setting('preset', before.preset)}."
        )
    for name in PARTS:
        if getattr(before, name) != getattr(settings, name):
            raise UserError(
                f"The run {parent.name!r} has {setting(name)} set to {getattr(before, name)!r}. "
                "Set the same here."
            )
    if anchored(settings).changes().get("encoder", before.encoder) != before.encoder:
        raise UserError(f"The run {parent.name!r} brings its own encoder. Leave {setting('encoder')} out.")
    if settings.prefix not in (None, before.prefix):
        raise UserError(f"The run {parent.name!r} brings its own prefix. Leave {setting('prefix')} out.")
    saved = str(parent.model_folder / layout.ENCODER)
    settings = with_declared_length(settings, saved)
    return sized(settings.replacing(encoder=before.encoder, prefix=before.prefix), saved)


def sized(settings: Settings, encoder: str) -> Settings:
    """With the default learning rate for the size of `encoder`, a name or a folder."""
    try:
        return settings.sized_for(encoder_shape(encoder).width)
    except Exception:  # the hub client raises errors of its own, and training reports them
        return settings


def anchored(settings: Settings) -> Settings:
    """With an encoder's folder as a full path, so that the job can go on from anywhere."""
    folder = Path(settings.encoder).expanduser()
    return settings.replacing(encoder=str(folder.resolve())) if folder.is_dir() else settings
