"""gfile, and the datasets that read files. Each case gets a new working directory with FILES."""

import contextlib
import gzip
import os
import runpy
import tempfile
import zlib
from pathlib import Path
from typing import Any

import tensorflow as tf

_others = [runpy.run_path(str(Path(__file__).with_name(f"{x}.py"))) for x in ("data", "parsing")]
_show, EXAMPLES, parts = _others[0]["show"], _others[1]["EXAMPLES"], _others[1]["parts"]

G, D, AUTO = tf.io.gfile, tf.data.Dataset, tf.data.AUTOTUNE
Records, Lines, Rows = (
    tf.data.TFRecordDataset,
    tf.data.TextLineDataset,
    tf.data.FixedLengthRecordDataset,
)
TEXT = b"one\r\n\ntw\xc3\xb6\nlast"
FILES = {
    "a.txt": TEXT,
    "b.txt": b"1\n2\n3\n4\n5\n6\n",
    "a.gz": gzip.compress(TEXT),
    "a.z": zlib.compress(TEXT),
    "mark": b"\xef\xbb\xbfx\n",
    "none": b"",
    "d/.hidden": b"h",
    "d/e f/c1.txt": b"c",
    "d/g/c2.txt": b"cc",
}
DENSE = {"n": tf.io.FixedLenFeature([2], tf.int64), "x": tf.io.FixedLenFeature([], tf.float32, 1)}
SPARSE = {"v": tf.io.VarLenFeature(tf.int64), "w": tf.io.VarLenFeature(tf.string)}


def inside(compute: Any) -> Any:
    """The result, or the class of the error, and the files afterwards."""
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        stack.callback(os.chdir, Path.cwd())
        os.chdir(folder)
        for name, content in FILES.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content)
        try:
            result = compute()
        except tf.errors.OpError as error:
            result = type(error).__name__
        after = {
            str(path): path.is_dir() or path.read_bytes()
            for path in Path().rglob("*")
            if not path.name.startswith("private")
        }
        return result, {
            name: after.get(name) for name in {*after, *FILES} if after.get(name) != FILES.get(name)
        }


def show(dataset: Any, passes: int = 1) -> Any:
    elements, *rest = _show(dataset, passes)
    return list(map(parts, elements)), rest


def use(name: str, mode: str, action: Any) -> Any:
    with G.GFile(name, mode) as file:
        return action(file)


def write(name: str, records: Any, options: Any = None) -> str:
    with tf.io.TFRecordWriter(name, options) as writer:
        for record in records:
            writer.write(record)
    return name


def shards() -> list[str]:
    return [
        write(f"r{i}", [f"{i}.{j}" for j in range(count)]) for i, count in enumerate((3, 0, 5, 1))
    ]


def cut(name: str) -> str:
    os.truncate(name, Path(name).stat().st_size - 6)
    return name


def parsed(features: Any) -> Any:
    return Records(write("private", EXAMPLES)).map(
        lambda x: tf.io.parse_single_example(x, features)
    )


_PATHS = "a.txt", "d", "d/", "d/g", "absent", "absent/x"
_PATTERNS = (
    r"*.txt ?.* d/* */*/c[0-9].txt d/*/c[^1]* d/g a.txt absent absent/* ./a.t* d//g/* a\.txt"
)

_PROGRAMS = [
    *(
        f"G.{call}({path!r})"
        for call in ("exists", "isdir", "mkdir", "makedirs", "rmtree")
        for path in _PATHS
    ),
    *(f"sorted(G.listdir({path!r}))" for path in _PATHS),
    *(f"tf.io.read_file({path!r})" for path in _PATHS),
    *(f"sorted(G.glob({pattern!r}))" for pattern in _PATTERNS.split()),
    *(
        f"G.{call}({source!r}, {target!r}, {overwrite})"
        for call in ("copy", "rename")
        for source, target in (
            ("a.txt", "b.txt"),
            ("a.txt", "d/new"),
            ("absent", "x"),
            ("a.txt", "no/x"),
        )
        for overwrite in (False, True)
    ),
    *r"""G.rename('d', Path('moved'))
G.remove('a.txt')
G.remove('absent')
G.exists('other://x')
tf.io.read_file('other://x')
(G.stat('a.txt').length, G.stat(Path('d')).is_directory, G.stat('a.txt').mtime_nsec > 1e18)
G.stat('absent')
sorted(G.glob(['a.*', 'b.*']))
sorted((top, sorted(a), sorted(b)) for top, a, b in G.walk('d'))
[top for top, _, _ in G.walk('d', False)][-1]
list(G.walk('absent'))
[G.join(*x) for x in (('a', 'b'), ('a', '/b'), ('x://a', 'b', 'c'), ('x://', 'b'), (Path('a'), ''))]
use('b.txt', 'r', lambda f: (f.readline(), f.tell(), f.read(3), next(f), f.readlines(), f.read()))
use('a.txt', 'r', lambda f: (f.read(), f.size(), f.name, f.mode, f.seekable()))
use('b.txt', 'rb', lambda f: [(f.seek(*to), f.read(2))[1] for to in ((4,), (-3, 1), (-3, 2))])
use('b.txt', 'r', lambda f: [(line, f.tell()) for line in f])
use('b.txt', 'r', lambda f: f.seek(0, 3))
use('b.txt', 'r', lambda f: f.write('x'))
use('absent', 'r', lambda f: f.read())
use('b.txt', 'q', lambda f: f.read())
use('b.txt', 'w', lambda f: (f.write('ö'), f.write(b'\r\n'), f.flush(), f.tell())[-1])
use('b.txt', 'ab', lambda f: (f.write('x'), f.tell())[-1])
use('new', 'w+', lambda f: (f.write('xy'), f.flush(), f.seek(1), f.read())[-1])
use('new', 'wb', lambda f: (f.write(b'x'), f.read()))
use('absent/x', 'w', lambda f: f.write('x'))
tf.io.write_file('new/deep/x', b'\0\xff')
traced(lambda: (tf.io.write_file('x', 'y'), tf.io.read_file('b.txt'))[1])
tf.io.matching_files(['d/*/*', '*.txt'])
write('plain', [b'', 'text', b'\0' * 300])
write('absent/x', [])""".splitlines(),
    *(
        f"show({pipeline}, 2)"
        for pipeline in """Records(shards())
Records(shards(), buffer_size=5, num_parallel_reads=2)
Records(shards(), num_parallel_reads=3).batch(4)
Records(D.from_tensor_slices(shards()).shard(2, 0))
Records([[Path(name)] for name in shards()])
D.from_tensor_slices(shards()).interleave(Records, 2, 2, AUTO)
Records([cut(shards()[0]), 'r2'])
Records([cut(shards()[0]), 'a.txt', 'r3']).ignore_errors()
Records(write('private', ['a', 'b'], 'GZIP'), 'GZIP')
Records(write('private', ['a', 'b'], tf.io.TFRecordOptions('ZLIB', compression_level=1)), 'ZLIB')
Records(write('private', ['a', 'b'], 'GZIP'))
Records('none', 'GZIP')
Lines(['a.txt', 'none', 'b.txt'])
Lines(['a.txt', 'b.txt'], buffer_size=1, num_parallel_reads=2)
Lines('a.gz', 'GZIP')
Lines('a.z', 'ZLIB')
Lines('b.txt').skip(1).map(lambda x: tf.io.decode_csv(x, [0.0])).batch(2)
Rows(['b.txt', 'b.txt'], 3, 2, 1)
Rows('a.gz', 4, 1, 2, compression_type='GZIP')
D.list_files('*.txt', shuffle=False)
D.list_files(['*.*', 'd/*'], seed=3)
D.list_files('absent*')
D.from_tensors('*.txt').flat_map(lambda x: D.list_files(x, False)).map(tf.io.read_file)
Lines('b.txt').enumerate().cache('private')
parsed(DENSE).batch(2)
Records(write('private', EXAMPLES)).batch(2).map(lambda x: tf.io.parse_example(x, DENSE), AUTO)
parsed(SPARSE)
parsed(SPARSE | DENSE).shuffle(3, 1).batch(2).prefetch(1)
parsed(SPARSE).batch(2).batch(1).map(lambda x: tf.sparse.to_dense(x['v']))
parsed(SPARSE).filter(lambda x: tf.size(x['v'].values) > 0).map(lambda x: x['w']).cache()
D.from_tensors(tf.SparseTensor([[0, 1]], [2.5], [1, 3])).repeat(3).batch(2, True)""".splitlines()
    ),
    "parsed(SPARSE).reduce(0, lambda total, x: total + tf.size(x['v'].values))",
]

PROGRAMS = [f"inside(lambda: {program})" for program in _PROGRAMS]

DIFFERENCES = {
    "inside(lambda: G.isdir('other://x'))": "An unknown scheme is an error, here as elsewhere.",
    "inside(lambda: show(Lines('mark')))": "A byte order mark is not part of the first line.",
    "inside(lambda: use('a.txt', 'rb', list))": "The original drops carriage returns from lines.",
    "inside(lambda: G.copy('a.txt', './a.txt', True))": "The original empties the file.",
}
