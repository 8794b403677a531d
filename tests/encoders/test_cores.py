import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import torch

from htc_core.encoders.cores import on_each_core
from htc_core.inference.predictor import Predictor
from tests.support import planted_documents


def test_a_forked_worker_does_not_wait_for_its_parents_threads():
    torch.set_num_threads(2)
    try:
        assert magnitudes() == [1, 2]
        with multiprocessing.get_context("fork").Pool(1) as pool:
            assert pool.apply_async(magnitudes).get(30) == [1, 2]
    finally:
        torch.set_num_threads(1)


def magnitudes():
    return list(on_each_core(abs, [-1, -2]))


def test_workers_use_one_core_each_and_leave_every_other_thread_alone(run):
    predictor, texts = Predictor.open(run, "cpu"), [d.text for d in planted_documents(200)]
    alone = predictor.score(texts).vectors
    torch.set_num_threads(2)
    try:
        found = list(on_each_core(lambda item: (item, torch.get_num_threads()), range(9)))
        assert found == [(item, 1) for item in range(9)]
        with ThreadPoolExecutor() as later:
            assert later.submit(torch.get_num_threads).result() == torch.get_num_threads() == 2
        assert predictor.score(texts).vectors.tolist() == alone.tolist()
    finally:
        torch.set_num_threads(1)
