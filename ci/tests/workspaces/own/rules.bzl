"""This workspace's own rules. They load nothing, so every version of Bazel runs them."""

_PythonInfo = provider("The value of the flag.", fields = ["version"])

def _python_flag(ctx):
    return [_PythonInfo(version = ctx.build_setting_value)]

python_flag = rule(_python_flag, build_setting = config.string(flag = True))

def _own_wheel(ctx):
    tag = "py" + ctx.attr._python[_PythonInfo].version.replace(".", "")
    version = "1.0" + ctx.var["WHEEL_VERSION_SUFFIX"]
    wheel = ctx.actions.declare_file("own-%s-%s-none-any.whl" % (version, tag))
    inputs = [ctx.file.packer] + ctx.files.srcs
    ctx.actions.run_shell(
        command = 'python3 "$@"',
        arguments = [file.path for file in inputs + [wheel]],
        inputs = inputs,
        outputs = [wheel],
        use_default_shell_env = True,
    )
    return [DefaultInfo(files = depset([wheel]))]

own_wheel = rule(
    _own_wheel,
    attrs = {
        "packer": attr.label(allow_single_file = True),
        "srcs": attr.label_list(allow_files = True),
        "_python": attr.label(default = "//:python"),
    },
)

def _says_pass_test(ctx):
    script = ctx.actions.declare_file(ctx.label.name + ".sh")
    ctx.actions.write(script, "#!/bin/bash\ngrep pass '%s'\n" % ctx.file.src.short_path, True)
    return [DefaultInfo(executable = script, runfiles = ctx.runfiles([ctx.file.src]))]

says_pass_test = rule(
    _says_pass_test,
    attrs = {"src": attr.label(allow_single_file = True)},
    test = True,
)
