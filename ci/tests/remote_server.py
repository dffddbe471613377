"""A `tfci remote-server` for the length of a `with` block."""


class Server:
    def __init__(self, project, *arguments, **variables):
        self.process = project.start("remote-server", *arguments, **variables)
        line = self.process.stdout.readline()
        assert line.startswith("export "), project.wait(self.process).text
        self.variables = dict(word.split("=") for word in line.split()[1:])
        self.port = int(line.rpartition(":")[2])

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.communicate(timeout=60)
