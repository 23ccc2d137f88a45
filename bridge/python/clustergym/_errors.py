class InputError(ValueError):
    """A file, setting or argument that cannot be used. The message gives the cause and the fix."""


class UnknownKeywordError(InputError, TypeError):
    """Libraries try out a keyword, such as `frameskip`, and drop it on Python's usual TypeError."""


class JavaError(RuntimeError):
    """Java is missing or has stopped, or Java code has failed."""


class UnknownInstanceError(InputError):
    """No such instance waits or runs now."""


class UnknownMachineError(InputError):
    """The trace has no such machine."""


class DuplicateError(InputError):
    """The instance runs already, or a file lists it twice."""


class WrongStateError(InputError):
    """The simulation, instance or machine is in no state for this call."""


_SIMULATION = "org.clustergym.simulation.SimulationException$"
BY_JAVA_CLASS: dict[str, type[InputError]] = {
    "org.clustergym.InputException": InputError,
    f"{_SIMULATION}UnknownInstance": UnknownInstanceError,
    f"{_SIMULATION}UnknownMachine": UnknownMachineError,
    f"{_SIMULATION}Duplicate": DuplicateError,
    f"{_SIMULATION}WrongState": WrongStateError,
}
