"""Selective registration: docs/framework/optimizer.md. Its flags change the link, and nothing else."""

load("@rules_cc//cc:find_cc_toolchain.bzl", "find_cc_toolchain", "use_cc_toolchain")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")

_LINK = "c++-link-dynamic-library"

_FlagInfo = provider("The value of a flag.", fields = ["value"])

def _flag(ctx):
    return [_FlagInfo(value = ctx.build_setting_value)]

bool_flag = rule(implementation = _flag, build_setting = config.bool(flag = True))
list_flag = rule(implementation = _flag, build_setting = config.string_list(flag = True))

def _op_selection(ctx):
    ops, graphs = ctx.attr._ops[_FlagInfo].value, ctx.files._graphs
    if not ctx.attr._enabled[_FlagInfo].value:
        if ops or graphs:
            fail("Ops are selected only with --//tensorflow:enable_registration_v2. Add that flag.")
        return [CcInfo()]
    if not ops and not graphs:
        fail("Say which ops to keep: --//tensorflow:selected_ops=OP,OP or --//tensorflow:selected_graphs=LABEL.")
    if not ctx.attr.supported:
        fail("--//tensorflow:enable_registration_v2 needs GNU ld and ELF, so not Windows or macOS.")

    archives = depset([
        library.pic_static_library or library.static_library
        for dep in ctx.attr.deps
        for linked in dep[CcInfo].linking_context.linker_inputs.to_list()
        for library in linked.libraries
        if library.alwayslink
    ])
    toolchain = find_cc_toolchain(ctx)
    features = cc_common.configure_features(ctx = ctx, cc_toolchain = toolchain)
    link = {"action_name": _LINK, "feature_configuration": features}
    variables = cc_common.create_link_variables(
        cc_toolchain = toolchain,
        feature_configuration = features,
        is_linking_dynamic_library = True,
    )
    script = ctx.actions.declare_file(ctx.label.name + ".ld")
    arguments = ctx.actions.args()
    arguments.add_all(["-B", "-E", "-s", ctx.file._tool, script])
    arguments.add(cc_common.get_tool_for_action(**link), format = "--link=%s")
    arguments.add_all(cc_common.get_memory_inefficient_command_line(variables = variables, **link), format_each = "--link=%s")
    arguments.add_all(archives, format_each = "--archive=%s")
    arguments.add_all(graphs, format_each = "--graph=%s")
    arguments.add_all(ops, format_each = "--op=%s")
    ctx.actions.run(
        executable = ctx.file._python,
        arguments = [arguments],
        inputs = depset(graphs + [ctx.file._tool, ctx.file._stamp], transitive = [archives, toolchain.all_files]),
        env = cc_common.get_environment_variables(variables = variables, **link),
        outputs = [script],
        mnemonic = "SelectOps",
        execution_requirements = {"no-remote-exec": ""},
    )
    linked = cc_common.create_linker_input(
        owner = ctx.label,
        user_link_flags = ["-Wl,--gc-sections", "-Wl,-T," + script.path],
        additional_inputs = depset([script]),
    )
    return [CcInfo(linking_context = cc_common.create_linking_context(linker_inputs = depset([linked])))]

op_selection = rule(
    implementation = _op_selection,
    doc = "A library that depends on this loses the ops in `deps` that the flags do not select.",
    fragments = ["cpp"],
    toolchains = use_cc_toolchain(),
    attrs = {
        "deps": attr.label_list(providers = [CcInfo]),
        "supported": attr.bool(doc = "Whether the platform's objects are ELF."),
        "_enabled": attr.label(default = "//tensorflow:enable_registration_v2"),
        "_graphs": attr.label(default = "//tensorflow:selected_graphs", allow_files = True),
        "_ops": attr.label(default = "//tensorflow:selected_ops"),
        "_python": attr.label(default = "@tfci_tools//:bin/python3", allow_single_file = True),
        "_stamp": attr.label(default = "@tfci_tools//:STAMP", allow_single_file = True),
        "_tool": attr.label(default = ":tool", allow_single_file = True),
    },
)
