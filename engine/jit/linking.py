"""Optimises a function and all that it calls once, together. numba would make machine code of each callee."""

from typing import Any

from llvmlite import binding
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

# numba's passes for closures, array expressions, reference counts and its own inlining.
NEEDLESS = {
    "inline_closure_likes",
    "nopython_rewrites",
    "ir_legalization",
    "inline_overloads",
    "inline_inlinables",
    "with_lifting",
}


class Fragment(JITCodeLibrary):
    """A callee, which stays as numba wrote it until a `Whole` takes it in."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self.codegen._data_layout

    def finalize(self) -> None:
        self._finalized = True


class Whole(Fragment):
    _linking_libraries: list[Any]

    def finalize(self) -> None:
        own = {function.name for function in self.get_defined_functions()}
        callees = list(dict.fromkeys(self._linking_libraries))
        for callee in callees:  # which grows
            if isinstance(callee, Fragment):
                callees += [new for new in dict.fromkeys(callee._linking_libraries) if new not in callees]
                self._final_module.link_in(callee._final_module, preserve=True)
        for callee in callees:
            if not isinstance(callee, Fragment):  # one of numba's own
                self._final_module.link_in(callee._get_module_for_linking(), preserve=True)
        for function in self.get_defined_functions():
            if function.name not in own:
                function.linkage = binding.Linkage.internal
        self._linking_libraries = []
        JITCodeLibrary.finalize(self)

    def _optimize_final_module(self) -> None:
        passes, builder = self.codegen._module_pass_manager()
        passes.run(self._final_module, builder)

    def _get_module_for_linking(self) -> Any:
        """Nothing links to it, so the cache needs only its names beside the machine code."""
        public = [each for each in self.get_defined_functions() if each.linkage == binding.Linkage.external]
        return binding.parse_assembly(
            "".join(f'define void @"{each.name}"() {{ ret void }}' for each in public)
        )


class FragmentCompiler(Compiler):
    library_class = Fragment

    def define_pipelines(self) -> Any:
        state, (pipeline,) = self.state, super().define_pipelines()
        state.library = self.library_class(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        pipeline.passes = [step for step in pipeline.passes if step[0].name() not in NEEDLESS]
        return [pipeline]


class WholeCompiler(FragmentCompiler):
    library_class = Whole

    def define_pipelines(self) -> Any:
        # Nothing writes to the tuples that it is given by address, so their fields can stay in registers.
        self.state.flags.noalias = self.state.flags.no_cfunc_wrapper = True
        return super().define_pipelines()
