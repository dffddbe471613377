"""Selective registration: docs/framework/mobile.md. Its flags change the link, and nothing else."""

load("@rules_cc//cc:find_cc_toolchain.bzl", "find_cc_toolchain", "use_cc_toolchain")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")

_FlagInfo = provider("The value of a flag.", fields = ["value"])

def _flag(ctx):
    return [_FlagInfo(value = ctx.build_setting_value)]

bool_flag = rule(implementation = _flag, build_setting = config.bool(flag = True))
list_flag = rule(implementation = _flag, build_setting = config.string_list(flag = True))

def _archive_of(library):
    return library.pic_static_library or library.static_library

def _write_options(ctx, archives, ops, graphs):
    """Returns a file of options with which objcopy removes the registrations that are to go."""
    options = ctx.actions.declare_file(ctx.label.name + ".options")
    arguments = ctx.actions.args()
    arguments.add_all(["-B", "-E", "-s", ctx.file._tool, options])
    arguments.add_all(["--mobile"] if ctx.attr.mobile else [])
    arguments.add_all(archives, format_each = "--archive=%s")
    arguments.add_all(graphs, format_each = "--graph=%s")
    arguments.add_all(ops, format_each = "--op=%s")
    ctx.actions.run(
        executable = ctx.file._python,
        arguments = [arguments],
        inputs = archives + graphs + [ctx.file._tool, ctx.file._stamp],
        outputs = [options],
        mnemonic = "SelectOps",
        execution_requirements = {"no-remote-exec": ""},
    )
    return options

def _thinned(ctx, library, options):
    toolchain, whole = find_cc_toolchain(ctx), _archive_of(library)
    archive = ctx.actions.declare_file(ctx.label.name + "/" + whole.short_path)
    ctx.actions.run(
        executable = toolchain.objcopy_executable,
        arguments = ["@" + options.path, whole.path, archive.path],
        inputs = depset([whole, options], transitive = [toolchain.all_files]),
        outputs = [archive],
        mnemonic = "DropOps",
    )
    return cc_common.create_library_to_link(
        actions = ctx.actions,
        cc_toolchain = toolchain,
        feature_configuration = cc_common.configure_features(ctx = ctx, cc_toolchain = toolchain),
        pic_static_library = archive,
        alwayslink = True,
    )

def _op_selection(ctx):
    ops, graphs = ctx.attr._ops[_FlagInfo].value, ctx.files._graphs
    whole = cc_common.merge_cc_infos(cc_infos = [dep[CcInfo] for dep in ctx.attr.deps])
    if not ctx.attr._enabled[_FlagInfo].value and not ctx.attr.mobile:
        if ops or graphs:
            fail("Ops are selected only with --//tensorflow:enable_registration_v2. Add that flag.")
        return [whole]
    if not ops and not graphs and not ctx.attr.mobile:
        fail("Say which ops to keep: --//tensorflow:selected_ops=OP,OP or --//tensorflow:selected_graphs=LABEL.")
    if not ctx.attr.supported:
        fail("Selective registration needs ELF, so not Windows or macOS.")

    inputs = whole.linking_context.linker_inputs.to_list()
    libraries = [library for each in inputs for library in each.libraries]
    options = _write_options(ctx, [_archive_of(each) for each in libraries if each.alwayslink], ops, graphs)
    linked = cc_common.create_linker_input(
        owner = ctx.label,
        libraries = depset([_thinned(ctx, each, options) if each.alwayslink else each for each in libraries]),
        user_link_flags = [flag for each in inputs for flag in each.user_link_flags] + ["-Wl,--gc-sections"],
        additional_inputs = depset([file for each in inputs for file in each.additional_inputs]),
    )
    return [CcInfo(linking_context = cc_common.create_linking_context(linker_inputs = depset([linked])))]

op_selection = rule(
    implementation = _op_selection,
    doc = "Stands for the libraries `deps`, less the ops that the flags do not select.",
    fragments = ["cpp"],
    toolchains = use_cc_toolchain(),
    attrs = {
        "deps": attr.label_list(providers = [CcInfo]),
        "mobile": attr.bool(doc = "Select even without flags: then, all ops that have a kernel."),
        "supported": attr.bool(doc = "Whether the platform's objects are ELF."),
        "_enabled": attr.label(default = "//tensorflow:enable_registration_v2"),
        "_graphs": attr.label(default = "//tensorflow:selected_graphs", allow_files = True),
        "_ops": attr.label(default = "//tensorflow:selected_ops"),
        "_python": attr.label(default = "@tfci_tools//:bin/python3", allow_single_file = True),
        "_stamp": attr.label(default = "@tfci_tools//:STAMP", allow_single_file = True),
        "_tool": attr.label(default = ":tool", allow_single_file = True),
    },
)
