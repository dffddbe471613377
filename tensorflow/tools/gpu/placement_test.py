"""Where ops and variables go when there is a GPU, and what follows from that."""

import importlib.util
import os
import re
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import numpy as np
from gpu_support import CPU, EMULATION, GPU, GpuTestCase, only_on_gpu

import tensorflow as tf

EXAMPLES = Path(__file__).parents[3] / "examples"
LOG_LINE = r"Executing op (\w+) in device (\S+)(?: \((.*)\))?"


def run_python(code, **variables):
    """Run `code` in a new process that finds its modules where this one does."""
    path = [str(Path(tf.__file__).parents[1]), *sys.path]
    start = f"import sys; sys.path[:] = {path!r}\nfrom gpu_support import *\n"
    done = subprocess.run(
        [sys.executable, "-c", start + code],
        env=os.environ | variables,
        capture_output=True,
        text=True,
        timeout=280,
    )
    assert done.returncode == 0, done.stdout + done.stderr[-3000:]
    return done


class PlacementOnGpu(GpuTestCase):
    def test_ops_prefer_the_gpu_and_inputs_follow(self):
        x = tf.constant([1.0, 2.0]) * 2
        with tf.device("/CPU:0"):
            y = x + 1
        z = x * y
        self.assertEqual((x.device, y.device, z.device), (GPU, CPU, GPU))
        with tf.device("/GPU:0"):
            self.assertEqual(tf.constant([1.0]).device, GPU)
        self.assertEqual(z.numpy().tolist(), [6, 20])
        self.assertEqual((float(tf.reduce_sum(z)), tf.reshape(z, [2, 1]).device), (26, GPU))

    def test_small_integers_stay_on_the_host(self):
        x = tf.ones([3, 100])
        self.assertEqual((x.device, (tf.shape(x) * 2).device), (GPU, CPU))
        self.assertEqual(tf.Variable(0).assign_add(1).device, CPU)
        self.assertEqual((tf.cast(x, tf.int32) * 2).device, GPU)
        size = tf.reduce_sum(tf.cast(x, tf.int32))
        self.assertEqual((size.device, tf.reshape(x, [size]).shape), (GPU, [300]))

    def test_what_the_gpu_lacks_goes_to_the_cpu_unless_that_is_forbidden(self):
        integers, deep = tf.ones([100], tf.int32), tf.ones([1] * 9)
        for call in (lambda: integers // integers, lambda: -deep, lambda: tf.cumsum(integers)):
            with tf.device("/GPU:0"):
                self.assertEqual(call().device, CPU)
            with (
                only_on_gpu(),
                self.assertRaisesRegex(tf.errors.InvalidArgumentError, "GPU kernel"),
            ):
                call()

    def test_a_variable_stays_where_it_was_made(self):
        on_gpu = tf.Variable([1.0, 2.0])
        before = on_gpu.read_value()
        with tf.device("/CPU:0"):
            on_cpu = tf.Variable(before)
            on_gpu.assign_add([1.0, 1.0])
            self.assertEqual(on_gpu.numpy().tolist(), [2, 3])
            on_gpu.assign(on_gpu * 2)
        on_cpu.assign(on_gpu + 1).assign_add(before)
        self.assertEqual((on_gpu.device, on_cpu.device), (GPU, CPU))
        values = [each.numpy().tolist() for each in (before, on_gpu, on_cpu)]
        self.assertEqual(values, [[1, 2], [4, 6], [6, 9]])

    def test_a_function_mixes_devices_and_follows_the_callers_scope(self):
        @tf.function
        def f(x):
            with tf.device("/CPU:0"):
                y = x * 2
            return y, y + np.ones(3, "float32")

        x = tf.ones([3])
        with tf.device("/CPU:0"):
            self.assertEqual(f(x)[1].device, CPU)
        for _ in range(2):
            y, z = f(x)
            self.assertEqual((y.device, z.device, z.numpy().tolist()), (CPU, GPU, [3, 3, 3]))
        with tf.device("/CPU:0"):
            self.assertEqual(f(x)[1].device, CPU)
        self.assertEqual(x.numpy().tolist(), [1, 1, 1])

    def test_control_flow_and_its_gradient(self):
        @tf.function
        def f(x):
            rows = tf.TensorArray(tf.float32, 3)
            for i in tf.range(3):
                x = x * 2 if tf.reduce_sum(x) < 4 else x * 3
                rows = rows.write(i, x)
            return x, rows.stack()

        x = tf.ones([2])
        with tf.GradientTape() as tape:
            tape.watch(x)
            y, rows = f(x)
        self.assertEqual((y.device, rows.numpy()[:, 0].tolist()), (GPU, [2, 6, 18]))
        self.assertEqual(tape.gradient(y, x).numpy().tolist(), [18, 18])

    def test_datasets_and_checkpoints_read_values_on_the_gpu(self):
        x = tf.ones([3, 2]) * 2
        variable = tf.Variable(x)
        rows = tf.data.Dataset.from_tensor_slices(x).map(lambda row: (row * variable[0], x))
        ((products, copies),) = rows.batch(3)
        self.assertEqual((products.numpy().sum(), copies.numpy().sum()), (24, 36))
        with tempfile.TemporaryDirectory() as folder:
            checkpoint = tf.train.Checkpoint(variable=variable)
            path = checkpoint.save(f"{folder}/saved")
            variable.assign(x * 0)
            checkpoint.restore(path)
        self.assertEqual((variable.device, variable.numpy().sum()), (GPU, 12))

    def test_threads_share_the_gpu(self):
        total = tf.Variable(tf.zeros([20000]))

        def work():
            for _ in range(10):
                total.assign_add(tf.ones([20000]) * 2)

        threads = [threading.Thread(target=work) for _ in range(3)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        self.assertEqual(set(total.numpy()), {60})

    def test_memory_is_given_back(self):
        memory = tf.config.experimental
        memory.reset_memory_stats("GPU:0")
        before = memory.get_memory_info("GPU:0")["current"]
        x = tf.ones([1 << 16])
        del x
        self.assertEqual(
            memory.get_memory_info("GPU:0"), {"current": before, "peak": before + (1 << 18)}
        )
        with self.assertRaises(tf.errors.ResourceExhaustedError):
            tf.ones([1 << 22, 1 << 22])

    def test_the_gpu_can_be_hidden_only_before_it_is_used(self):
        tf.ones([3])
        with self.assertRaisesRegex(RuntimeError, "after an op has run"):
            tf.config.set_visible_devices([], "GPU")
        run_python("""
tf.config.set_visible_devices([], "GPU")
assert tf.config.list_physical_devices("GPU") and not tf.config.list_logical_devices("GPU")
assert (tf.ones([3]) + 1).device == CPU
""")

    def test_a_forked_child_uses_the_cpu_and_is_told_why(self):
        done = run_python("""
x = tf.ones([3])
if os.fork() == 0:
    assert (tf.ones([3]) + 1).device == CPU
    try:
        x.numpy()
    except tf.errors.FailedPreconditionError as error:
        print(error, flush=True)
    del x
    os._exit(0)
assert os.wait()[1] == 0 and x.numpy().sum() == 3
""")
        self.assertIn("'spawn'", done.stdout)

    def test_without_nvidias_libraries_their_ops_run_on_the_cpu(self):
        if not EMULATION:
            self.skipTest("not run: only the emulation's libraries can be taken away")
        (library,) = (path for path in EMULATION if "libtensorflow" in path)
        code = """
x = tf.ones([1, 2, 2, 2])
print(tf.matmul(x, x).device, tf.nn.conv2d(x, x, 1, "SAME").device)
"""
        done = run_python(code, TF_GPU_EMULATION=repr(library), LD_LIBRARY_PATH="")
        self.assertEqual(done.stdout.split(), [CPU, CPU])
        for product in ("cuBLAS 13", "cuDNN 9"):
            self.assertIn(f"{product}, as the extra tfci-tensorflow[and-cuda]", done.stderr)

    def test_a_driver_that_cannot_be_used_is_not_taken_for_no_gpu(self):
        if not EMULATION:
            self.skipTest("not run: only the emulation's driver can be broken")
        code = "print(commands.has_broken_gpu(), (tf.ones([3]) + 1).device)"
        for number in ("35", "802", "803", "804", "999"):
            done = run_python(code, TF_GPU_EMULATION_ERROR=number)
            self.assertEqual(done.stdout.split(), ["True", CPU])
            self.assertRegex(done.stderr, f"the GPU cannot be used: .*CUDA error {number}")
        done = run_python(code, TF_GPU_EMULATION_ERROR="100")  # There is no device.
        self.assertEqual((done.stdout.split(), done.stderr), (["False", CPU], ""))

    def test_a_wait_with_the_gil_would_end_the_emulation(self):
        """All other tests rely on that, to show that every wait lets other threads run."""
        if not EMULATION:
            self.skipTest("not run: only the emulation checks it")
        (library,) = (path for path in EMULATION if "libtensorflow" in path)
        with self.assertRaisesRegex(AssertionError, "holds Python's GIL"):
            # Without its hooks, the runtime keeps the GIL.
            run_python(
                f"ctypes.CDLL({library!r}).TFI_SetLongWorkHooks(None, None); tf.ones([3]).numpy()"
            )

    def test_a_step_of_the_convolutional_example_stays_on_the_gpu(self):
        if not importlib.util.find_spec("sklearn"):
            self.skipTest("not run: the example needs scikit-learn")
        code = f"""
sys.path.append({str(EXAMPLES)!r})
import convnet
convnet.STEPS = 3
tf.debugging.set_log_device_placement(True)
convnet.print = lambda line: print(line, file=sys.stderr)
convnet.main()
"""
        on_gpu = run_python(code).stderr
        on_cpu = run_python(f"tf.config.set_visible_devices([], 'GPU'){code}").stderr
        losses = [np.float64(re.findall(r"loss (\S+)", log)) for log in (on_gpu, on_cpu)]
        self.assertEqual(len(losses[0]), 3)
        np.testing.assert_allclose(*losses, rtol=1e-5)
        last_step = re.findall(LOG_LINE, on_gpu.partition("step  1")[2])
        ops = {op for op, where, _ in last_step if where == GPU}
        self.assertLess({"Conv2DBackpropFilter", "DepthwiseConv2dNative", "OneHot"}, ops)
        elsewhere = {(op, why) for op, where, why in last_step if where != GPU}
        shapes = {"moves no data", "small integers"}
        self.assertEqual({(op, why) for op, why in elsewhere if why not in shapes}, set())

    def test_the_example_trains_wholly_on_the_gpu(self):
        if not importlib.util.find_spec("sklearn"):
            self.skipTest("not run: the example needs scikit-learn")
        done = run_python(f"""
sys.path.append({str(EXAMPLES)!r})
import train_digits
train_digits.EPOCHS = 2 if EMULATION else train_digits.EPOCHS
tf.debugging.set_log_device_placement(True)
train_digits.main()
""")
        self.assertGreater(float(done.stdout.split()[-1]), 0.85 if EMULATION else 0.95)
        log = re.findall(LOG_LINE, done.stderr)
        on_gpu = [op for op, where, _ in log if where == GPU]
        self.assertLess({"MatMul", "ReluGrad", "AssignSubVariableOp", "ArgMax"}, set(on_gpu))
        reasons = [why for _, where, why in log if where != GPU]
        self.assertLessEqual(set(reasons), {"moves no data", "small integers", ""})
        # With no reason given, it was the optimizer folding constants, which no step repeats.
        steps = on_gpu.count("SparseSoftmaxCrossEntropyWithLogits")
        self.assertLess(reasons.count(""), min(steps, 10))
