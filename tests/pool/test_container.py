import pytest

from tablehit import Settings
from tablehit.pool import pool, spawn
from tablehit.pool.container import ContainerLimits, container_limits

GIB = 1 << 30


@pytest.mark.parametrize(
    ("groups", "files", "limits"),
    [
        ("0::/", {"cpu.max": "150000 100000", "memory.max": GIB}, (2, GIB)),
        ("0::/", {"cpu.max": "max 100000", "memory.max": "max"}, (None, None)),
        ("0::/a/b", {"a/memory.max": GIB, "a/b/memory.max": 2 * GIB, "a/b/cpu.max": "10000 100000"}, (1, GIB)),
        (
            "4:memory:/docker/f3\n2:cpu,cpuacct:/docker/f3",
            {
                "memory/memory.limit_in_bytes": GIB,
                "cpu,cpuacct/cpu.cfs_quota_us": 300000,
                "cpu,cpuacct/cpu.cfs_period_us": 100000,
            },
            (3, GIB),
        ),
        (
            "4:memory:/\n1:cpu:/",
            {"memory/memory.limit_in_bytes": 2**63 - 4096, "cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100000},
            (None, None),
        ),
    ],
)
def test_the_tightest_limits_are_found_in_either_version(write, tmp_path, groups, files, limits):
    write("proc/self/cgroup", f"{groups}\n")
    for name, content in files.items():
        write(f"sys/fs/cgroup/{name}", f"{content}\n")
    assert container_limits(tmp_path) == limits


def test_a_small_container_gets_few_and_small_workers(monkeypatch):
    for module in ("pool.pool", "pool.spawn", "settings"):
        monkeypatch.setattr(f"tablehit.{module}.container_limits", lambda: ContainerLimits(1, 2 * GIB))
    assert (spawn.usable_cores(), Settings().worker_memory, pool.Pool(16)._most) == (1, GIB, 4)
    assert Settings(worker_memory=3 * GIB).worker_memory == 3 * GIB
