"""What is worked out from a run's best model once training ends."""

from htc_core.explain import faithfulness, similar, verdict
from htc_core.explain.corpus import corpus_keywords
from htc_core.inference import passes
from htc_core.inference.predictor import Predictor
from htc_core.inference.results import stored_predictions
from htc_core.runs import files
from htc_core.runs.folder import Run
from htc_core.runs.records import Score
from htc_core.scoring.metrics import f1_scores
from htc_core.ticks import part
from htc_core.training.progress import Progress


def write_results(run: Run, device: str, progress: Progress, final: bool) -> Score:
    """Unless the model is `final`, the slowest part is left out, so that stopping is quick."""

    def tick(share: float) -> None:
        progress.advance("results", share)

    tick(0)
    train, held_out = run.documents("train"), run.documents(run.manifest.data.held_out)
    predictor = Predictor.open(run, device)
    done = 0.0
    if final and not similar.has_vectors(run):
        done = len(train) / (len(train) + 1.5 * len(held_out))
        texts = predictor.tokenizer([document.text for document in train])
        similar.save_vectors(run, passes.encode(predictor.model, texts, part(tick, 0, done)).numpy())
    if not run.has_results:
        rest = part(tick, done, 1)
        run.write_record(run.keywords_file, corpus_keywords(predictor, train, part(rest, 0, 0.15)))
        if predictor.settings.has_generator:
            check = faithfulness.quick_check(predictor, held_out, part(rest, 0.15, 0.35))
            run.write_record(run.model_folder / verdict.QUICK, check)
        rows = []
        for prediction in predictor.predict(document.text for document in held_out):
            rows.append(prediction.to_json())
            rest(0.35 + 0.65 * len(rows) / len(held_out))
        files.write_lines(run.predictions_file, rows)
    scores = f1_scores(
        (d.labels for d in held_out), (prediction.labels for prediction in stored_predictions(run))
    )
    return Score(micro_f1=scores.micro, macro_f1=scores.macro)
