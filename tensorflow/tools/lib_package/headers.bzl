"""Installs headers into the Python package."""

def _copied_headers(ctx):
    copies = []
    for header in ctx.files.srcs:
        copies.append(ctx.actions.declare_file(ctx.label.name + "/" + header.short_path))

        # A name in quotes would be looked for in the user's own tree first.
        includes = {
            '#include "{}"'.format(other.short_path): "#include <{}>".format(other.short_path)
            for other in ctx.files.srcs
        }
        ctx.actions.expand_template(template = header, output = copies[-1], substitutions = includes)
    return [DefaultInfo(files = depset(copies), runfiles = ctx.runfiles(copies))]

copied_headers = rule(
    implementation = _copied_headers,
    doc = "Copies each header to NAME/PATH, where PATH is its path in the workspace.",
    attrs = {"srcs": attr.label_list(allow_files = [".h"])},
)
