"""A collection's present state, as the data to train a run on."""

from htc_core.collection.guides import examples_in, guiding_index
from htc_core.collection.store import Store
from htc_core.datasets.splits import MOST_POOL, SplitName, too_few_to_hold_out
from htc_core.domain.documents import Dataset, Document, Origin
from htc_core.domain.errors import UserError, count
from htc_core.domain.settings import Settings
from htc_core.services.train.inputs import TrainingInputs

_FEW_HELD_OUT = 50


def settings_for(store: Store, settings: Settings) -> Settings:
    """With the collection's encoder, unless another is asked for."""
    facts, given = store.facts, settings.model_fields_set
    usual: dict[str, object] = {"encoder": facts.encoder, "max_length": facts.max_length}
    if "encoder" not in given or settings.encoder == facts.encoder:
        usual["prefix"] = facts.prefix
    return settings.replacing(**{name: value for name, value in usual.items() if name not in given})


def read_collection(store: Store, settings: Settings) -> TrainingInputs:
    """Every run is scored on the held-out texts. Dev is set aside only once there are examples to spare."""
    state = store.state()
    state.tree.require_labels()
    if not (state.labelled or state.waiting or state.tree.index):
        raise UserError(
            f"The collection {store.name!r} has no text to learn from. Add texts, with or without labels."
        )

    def documents(*splits: SplitName) -> list[Document]:
        return list(examples_in(state, *splits).values())

    def part(name: str, members: list[Document]) -> Dataset | None:
        return Dataset(f"{store.name} ({name})", members, state.taxonomy) if members else None

    train, dev, test = (
        documents("train", "dev"),
        [],
        [d for n, d in state.labelled_in("test").items() if n in state.scored or n in state.left_out],
    )
    if not (too_few_to_hold_out(train) and settings.recipe.warm_start):
        train, dev = documents("train"), documents("dev")
    few = f"Only {count(len(test), 'held-out text')} can score this run, so the score is rough. Label more."
    if not test:
        few = (
            "No held-out text is labelled yet, so this run is scored on texts that were chosen, which can "
            "mislead. Label the most useful texts: every tenth is a held-out one."
        )
    data = Dataset(
        store.name,
        train,
        state.taxonomy,
        state.taxonomy,
        options=store.facts.options,
        reading=[
            f"Collection: {store.name}, at revision {state.revision}",
            *(f"Keyword: {verdict.sentence(state.taxonomy.names.short)}" for verdict in state.verdicts),
            *[f"Coding index: {count(len(state.tree.index), 'phrase')}"] * bool(state.tree.index),
        ],
        warnings=[few] if train and len(test) < _FEW_HELD_OUT else [],
        origin=Origin(store.name, store.facts.id, state.revision),
    )
    pool = [Document(text.text) for text in state.pool[:MOST_POOL] if settings.recipe.warm_start]
    return TrainingInputs(
        data,
        part("dev", dev),
        part("held out", test),
        pool=part("unlabelled", pool),
        coding_index=guiding_index(state),
    )
