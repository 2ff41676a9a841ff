"""Starts a process so that it, and all that it starts, ends when tdlab does, even if tdlab is killed."""

import ctypes
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from subprocess import DEVNULL, PIPE

if sys.platform == "win32":
    _kernel = ctypes.WinDLL("kernel32")
    _kernel.CreateJobObjectW.restype = ctypes.c_void_p
    EXTENDED_LIMITS, KILL_ON_JOB_CLOSE = 9, 0x2000

    class Contained:
        """In a job object, which Windows ends with its last handle."""

        def __init__(self, command: Sequence[str], files: Sequence[int]) -> None:
            hidden = subprocess.CREATE_NO_WINDOW  # which also keeps Ctrl-C from it
            self.process = subprocess.Popen(command, 0, None, PIPE, PIPE, PIPE, creationflags=hidden)
            self._job = ctypes.c_void_p(_kernel.CreateJobObjectW(None, None))
            limits = (ctypes.c_uint32 * 36)()  # JOBOBJECT_EXTENDED_LIMIT_INFORMATION
            limits[4] = KILL_ON_JOB_CLOSE
            _kernel.SetInformationJobObject(self._job, EXTENDED_LIMITS, limits, ctypes.sizeof(limits))
            _kernel.AssignProcessToJobObject(self._job, ctypes.c_void_p(int(self.process._handle)))

        def kill(self) -> None:
            _kernel.TerminateJobObject(self._job, 1)
            self.process.kill()

        def close(self) -> None:
            self.kill()
            self.process.wait()
            _kernel.CloseHandle(self._job)

else:

    class Contained:
        """In a process group, whose leader kills it when tdlab's end of a pipe closes.

        The process cannot see to that itself, since one long C call stops all its threads.
        """

        def __init__(self, command: Sequence[str], files: Sequence[int]) -> None:
            leader = ["/bin/sh", "-c", "trap '' HUP; read line; kill -s KILL 0"]
            self._leader = subprocess.Popen(leader, 0, None, PIPE, DEVNULL, DEVNULL, process_group=0)
            try:
                self.process = subprocess.Popen(
                    command, 0, None, PIPE, PIPE, PIPE, pass_fds=files, process_group=self._leader.pid
                )
            except OSError:
                self._leader.communicate()
                raise

        def kill(self) -> None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._leader.pid, signal.SIGKILL)
            self.process.kill()

        def close(self) -> None:
            self.kill()
            self.process.wait()
            self._leader.communicate()
