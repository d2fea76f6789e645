"""Makes numba optimise each kernel once, as a whole.

By itself numba optimises and assembles every function together with all that it calls, and then
does so again for its caller. This halves `sepset compile`: on two cores it took 66 s of processor
time, against 133 s without. It leans on numba's `CodeLibrary`, so `pyproject.toml` caps numba's
version.
"""

from types import SimpleNamespace
from typing import Any

from llvmlite.binding import Linkage
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _Part(JITCodeLibrary):  # type: ignore[misc]
    """An inner function's code. It is only ever linked into kernels, never run by itself."""

    @property
    def codegen(self) -> Any:
        return SimpleNamespace(set_env=lambda *_: None)

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _Whole(JITCodeLibrary):  # type: ignore[misc]
    """A kernel's code. Its parts become private, so LLVM may drop their many unused arguments."""

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr and function.name.startswith("_ZN4core"):
                function.linkage = Linkage.internal
        super()._optimize_final_module()


def _compiler(library: type) -> type:
    class Linking(Compiler):  # type: ignore[misc]
        def define_pipelines(self) -> Any:
            state = self.state
            state.library = library(state.targetctx.codegen(), state.func_id.func_qualname)
            state.library.enable_object_caching()
            return super().define_pipelines()

    return Linking


PART, WHOLE = _compiler(_Part), _compiler(_Whole)
