"""Confining the current process on Linux, for good.

Landlock decides which files it may open. A seccomp filter then leaves it only the system calls that computing
needs, which rules out sockets, new processes, signals to others, and changes to a file's mode or owner.
"""

import ctypes
import errno
import os
import struct
import sys
import sysconfig
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from labkit.files import PACKAGE
from labkit_teach.grading.limits import FILE_SIZE
from labkit_teach.grading.settings import Isolation

CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
WRITE_FILE, READ_FILE, READ_DIR, TRUNCATE = 1 << 1, 1 << 2, 1 << 3, 1 << 14
NOBODY = 65534

SYSTEM = "/lib /lib64 /usr/lib /usr/lib64 /usr/share/fonts /usr/share/zoneinfo /etc/ld.so.cache /dev/urandom"
CALLS = """
    read write readv writev pread64 pwrite64 lseek close close_range dup dup2 dup3 pipe pipe2 fsync fdatasync
    ftruncate sendfile copy_file_range stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2
    readlink readlinkat getdents64 getcwd chdir fchdir umask mkdir mkdirat rmdir unlink unlinkat rename renameat
    renameat2 brk mmap munmap mremap mprotect madvise msync mbind futex rseq set_robust_list membarrier
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend sigaltstack restart_syscall alarm setitimer getitimer
    pause nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times getrusage getrlimit sysinfo
    uname getpid getppid gettid getuid geteuid getgid getegid getrandom getcpu sched_yield sched_getaffinity
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2 getsockname recvfrom sendto
    exit exit_group
"""


@cache
def libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def system_call(number: int, *arguments: int | bytes | None) -> int:
    words = [ctypes.c_long(word) if isinstance(word, int) else word for word in (number, *arguments)]
    return checked(libc().syscall(*words))


def checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def landlock_version() -> int:
    try:
        return system_call(CREATE_RULESET, None, 0, 1) if sys.platform == "linux" else 0
    except OSError:
        return 0


@cache
def seccomp_library() -> ctypes.CDLL | None:
    try:
        return ctypes.CDLL("libseccomp.so.2")
    except OSError:
        return None


def available() -> bool:
    return landlock_version() > 0 and seccomp_library() is not None


@cache
def installation() -> list[Path]:
    """Python, its packages, and the system's libraries and fonts. An editable install's root is not among them."""
    python = [sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")]
    python += [entry for entry in sys.path if entry.endswith(("site-packages", "dist-packages"))]
    libraries = [f"{prefix}/{sys.platlibdir}" for prefix in (sys.prefix, sys.base_prefix)]
    return [Path(path).resolve() for path in (str(PACKAGE), *python, *libraries, *SYSTEM.split())]


def restrict_files(readable: Iterable[Path], scratch: Path) -> None:
    handled = (1 << {1: 13, 2: 14}.get(landlock_version(), 15)) - 1  # every right that this kernel knows
    ruleset = system_call(CREATE_RULESET, struct.pack("Q", handled), 8, 0)
    rules = [(path, READ_FILE | READ_DIR if path.is_dir() else READ_FILE) for path in readable if os.path.exists(path)]
    for path, rights in [*rules, (Path(os.devnull), READ_FILE | WRITE_FILE | TRUNCATE), (scratch, handled)]:
        descriptor = os.open(path, os.O_PATH)
        system_call(ADD_RULE, ruleset, 1, struct.pack("=Qi", rights & handled, descriptor), 0)
        os.close(descriptor)
    system_call(RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def restrict_calls(seccomp: ctypes.CDLL) -> None:
    allow, fail, whole = 0x7FFF0000, 0x00050000, 0xFFFFFFFF
    seccomp.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(seccomp.seccomp_init(fail | errno.EPERM))

    def rule(name: str, argument: int = 0, mask: int = 0, values: Iterable[int] = (0,), action: int = allow) -> None:
        """Applies where `argument & mask` is among the values. A call that this processor lacks is passed over."""
        for value in values:
            condition = struct.pack("IIQQ", argument, 7, mask, value)
            number = seccomp.seccomp_syscall_resolve_name(name.encode())
            seccomp.seccomp_rule_add_array(rules, action, number, int(mask != 0), condition)

    for name in CALLS.split():
        rule(name)
    for name, flags in ("open", 1), ("openat", 2):  # before Linux 6.2, Landlock lets a reader truncate
        rule(name, flags, os.O_TRUNC | 3, [0, 1, 2, os.O_TRUNC | 1, os.O_TRUNC | 2])
    rule("clone", 0, 0x10000, [0x10000])  # threads only
    rule("clone3", action=fail | errno.ENOSYS)  # so that the C library uses clone
    rule("tgkill", 0, whole, [os.getpid()])
    rule("kill", 0, whole, [os.getpid()])
    rule("prlimit64", 0, whole, [0])
    rule("socketpair", 1, 0xF, [1])  # a connected stream, which asyncio needs
    rule("fcntl", 1, whole, [0, 1, 2, 3, 4, 1030])  # duplicating, and flags
    rule("ioctl", 1, whole, [0x5421, 0x5450, 0x5451])  # blocking, and inheritance
    if failure := seccomp.seccomp_load(rules):
        raise OSError(-failure, os.strerror(-failure))


def confine(isolation: Isolation, readable: list[Path], scratch: Path, memory: int) -> None:
    import resource

    os.setsid()
    loaded = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    limits = {resource.RLIMIT_AS: loaded + memory, resource.RLIMIT_FSIZE: FILE_SIZE, resource.RLIMIT_NOFILE: 128}
    for kind, limit in (limits | {resource.RLIMIT_CORE: 0}).items():
        ceiling = resource.getrlimit(kind)[1]
        resource.setrlimit(kind, (limit if ceiling == resource.RLIM_INFINITY else min(limit, ceiling),) * 2)
    if isolation == "user":
        os.chown(Path.cwd(), NOBODY, NOBODY)
        os.setgroups([])
        os.setgid(NOBODY)
        os.setuid(NOBODY)
    checked(libc().prctl(1, 9, 0, 0, 0))  # be killed when the parent dies
    if isolation == "none":
        return
    checked(libc().prctl(38, 1, 0, 0, 0))  # gain no privileges, ever
    if isolation == "sandbox" or landlock_version():
        restrict_files([*installation(), *readable], scratch)
    checked(libc().capset(struct.pack("Ii", 0x20080522, 0), bytes(24)))  # give up root's powers, if any
    if seccomp := seccomp_library():
        restrict_calls(seccomp)
