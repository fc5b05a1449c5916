from concurrent.futures import ThreadPoolExecutor

import torch

from ops_torch.threads import one_thread


def test_a_thread_that_starts_meanwhile_keeps_every_core():
    usual = torch.get_num_threads()
    torch.set_num_threads(3)
    try:
        with one_thread(), ThreadPoolExecutor(1) as pool:
            assert (pool.submit(torch.get_num_threads).result(), torch.get_num_threads()) == (3, 1)
        assert torch.get_num_threads() == 3
    finally:
        torch.set_num_threads(usual)
