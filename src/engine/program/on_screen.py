"""Python runs this first, as `sitecustomize`, in a case that has a virtual screen.

No one is there to watch an animation or to close a window. So turtle draws at once, and a Tk program ends as soon as it
has nothing left to do. Either way the finished drawing is the last thing on the screen.
"""

from __future__ import annotations

import atexit
import builtins
import contextlib
import linecache
import os
import re
import signal
import sys
import time
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import FrameType, ModuleType
from typing import Any

# Of turtle's window, whatever size the program asks for. The origin is at its centre.
PAGE = (1200, 1000)
# The window that `setworldcoordinates` fills. It is the one that turtle asks for by default on this screen.
WORLD = (960, 810)
MILLISECONDS_BETWEEN_CHECKS = 20
PAUSES_BETWEEN_SHOWINGS = 2000
SECONDS_BETWEEN_LOOKS = 0.25
# From either of its lines.
EMPTY_LOOP = re.compile(r"\s*(?:while\W+(?:True|1)\W+)?(?:pass|continue)\b")

sleep, ask = time.sleep, builtins.input
# Each is called before a window closes, or waits for its user.
finishers: list[Callable[[], None]] = []
roots: list[Any] = []
pauses = 0


def finish(root: Any) -> None:
    """Returns once the screen shows all that was drawn, however busy the machine is."""
    with contextlib.suppress(sys.modules["tkinter"].TclError):
        for finisher in finishers:
            finisher()
        # A window is laid out, then shown, then painted. Asking where the pointer is waits for the X server.
        for _ in range(4):
            root.update_idletasks()
            root.winfo_pointerxy()
            while root.tk.dooneevent(window_events()):
                pass


def window_events() -> int:
    """Without timers, which may never run out."""
    flags = sys.modules["_tkinter"]
    return int(flags.WINDOW_EVENTS | flags.DONT_WAIT)


def hide(root: Any) -> None:
    """A hidden window leaves its picture on the screen. One that is taken apart, widget by widget, does not."""
    if root in roots:
        finish(root)
        roots.remove(root)
        with contextlib.suppress(sys.modules["tkinter"].TclError):
            for window in [*root.tk.splitlist(root.tk.call("winfo", "children", ".")), "."]:
                if str(root.tk.call("winfo", "toplevel", window)) == str(window):
                    root.tk.call("wm", "withdraw", window)


def loop_while_busy(root: Any) -> None:
    """Tk's main loop, until no timer and no thread is left that could draw more."""

    def check() -> None:
        threading = sys.modules.get("threading")
        if root.tk.call("after", "info") or (threading and threading.active_count() > 1):
            root.after(MILLISECONDS_BETWEEN_CHECKS, check)
        else:
            root.quit()

    finish(root)
    if root in roots:
        root.after(0, check)
        root.tk.mainloop()
        finish(root)


def adapt_tkinter(tkinter: Any) -> None:
    create, destroy, destroy_toplevel = tkinter.Tk.__init__, tkinter.Tk.destroy, tkinter.Toplevel.destroy

    def create_root(root: Any, *arguments: Any, **options: Any) -> None:
        create(root, *arguments, **options)
        roots.append(root)
        atexit.register(hide, root)

    def destroy_root(root: Any) -> None:
        hide(root)
        destroy(root)

    def close_toplevel(window: Any) -> None:
        finish(window)
        with contextlib.suppress(tkinter.TclError):
            window.withdraw()
        destroy_toplevel(window)

    tkinter.Tk.__init__, tkinter.Tk.destroy, tkinter.Toplevel.destroy = create_root, destroy_root, close_toplevel
    tkinter.Misc.mainloop = lambda widget, n=0: loop_while_busy(widget._root())
    tkinter.mainloop = lambda n=0: loop_while_busy(tkinter._default_root)


class EndOfInput(EOFError, SystemExit):
    """If nothing catches it, the program ends well."""


def awaits_end_of_input() -> bool:
    """Such a program may draw only once it has read everything."""
    frame: FrameType | None = sys._getframe(1)
    while frame and "EOFError" not in frame.f_code.co_names:
        frame = frame.f_back
    return frame is not None


def answer_as(kind: Callable[[str], object]) -> object:
    """Past the end of the input, a dialog is cancelled."""
    try:
        return kind(ask())
    except EOFError:
        return None


def lines_from(frame: FrameType) -> str:
    """The one that it is at, and the next."""
    first = frame.f_lineno or frame.f_code.co_firstlineno
    return "".join(linecache.getline(frame.f_code.co_filename, number) for number in (first, first + 1))


def show_while_computing(screen: Any) -> None:
    """Some keep the window open by an empty loop. The timer counts CPU time, so it interrupts no wait."""

    def look(_: int, frame: FrameType | None) -> None:
        if frame and frame.f_globals.get("__name__") == "__main__" and EMPTY_LOOP.match(lines_from(frame)):
            finish(screen.cv._root())

    with contextlib.suppress(ValueError):
        signal.signal(signal.SIGVTALRM, look)
        signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS_BETWEEN_LOOKS, SECONDS_BETWEEN_LOOKS)
        atexit.register(signal.setitimer, signal.ITIMER_VIRTUAL, 0)


def adapt_dialogs(dialogs: Any) -> None:
    """No one is there to close a message, which would also hide the drawing."""
    dialogs.Message.show = lambda message, **options: dialogs.OK


def adapt_turtle(turtle: Any) -> None:
    """Only the module's own window changes. A turtle on a program's own canvas merely loses its arrow and its delays."""
    screen_class, update = turtle.TurtleScreen, turtle.TurtleScreen.update
    asked_size, middle = [0, 0], [0, 0]

    def set_size(root: Any, width: float, height: float, *_: float) -> None:
        asked_size[:] = int(width), int(height)
        root.geometry(f"{PAGE[0]}x{PAGE[1]}+0+0")

    def without_frame(root: Any, *_: int) -> None:
        # It stays hidden until there is something to see, so that an endless loop is not taken for a blank drawing.
        root.withdraw()
        canvas = root._canvas = turtle.ScrolledCanvas(root, *PAGE, *PAGE)
        canvas._canvas.configure(borderwidth=0, highlightthickness=0)
        canvas._canvas.grid_configure(padx=0, pady=0)
        canvas.pack(expand=1, fill="both")

    def centre(canvas: Any) -> None:
        """In place of scroll bars."""
        canvas.hscroll.grid_forget()
        canvas.vscroll.grid_forget()
        edges = [middle[axis] + sign * PAGE[axis] // 2 for sign in (-1, 1) for axis in (0, 1)]
        canvas._canvas.configure(scrollregion=edges)
        canvas._canvas.xview_moveto(0)
        canvas._canvas.yview_moveto(0)

    def set_region(screen: Any, left: float, top: float, right: float, bottom: float) -> None:
        """Under `setworldcoordinates` the origin may be at a corner, and most of the world would lie off the page."""
        middle[:] = int((left + right) / 2), int((top + bottom) / 2)
        centre(screen.cv)

    def set_world(screen: Any, *corners: float, **named: float) -> None:
        """Its scale would follow the size that `setup` asked for."""
        asked, asked_size[:] = asked_size[:], WORLD
        try:
            fit_world(screen, *corners, **named)
        finally:
            asked_size[:] = asked

    def show(screen: Any) -> None:
        if screen.cv._root() in roots:
            update(screen)
            if isinstance(screen, turtle._Screen):
                screen._root.deiconify()

    def start(screen: Any, *arguments: Any, **options: Any) -> None:
        create_screen(screen, *arguments, **options)
        finishers.append(lambda: show(screen))
        show_while_computing(screen)

    def close(screen: Any) -> None:
        hide(screen._root)
        destroy(screen)

    def size_as_asked(screen: Any) -> tuple[int, ...]:
        return tuple(asked_size if isinstance(screen, turtle._Screen) else window_size(screen))

    def input_or_end(prompt: object = "") -> str:
        """A last `input()` is how many keep the window open."""
        if not finishers or sys.stdin.isatty():
            return ask(prompt)
        line = sys.stdin.readline()
        if not line and not awaits_end_of_input():
            sys.exit()
        print(prompt, end="")
        if not line:
            raise EndOfInput
        return line.removesuffix("\n")

    create_screen, window_size = screen_class.__init__, screen_class._window_size
    destroy, turtle._Screen._destroy = turtle._Screen._destroy, close
    fit_world, screen_class.setworldcoordinates = screen_class.setworldcoordinates, set_world
    turtle._Root.set_geometry, turtle._Root.setupcanvas = set_size, without_frame
    turtle.ScrolledCanvas.adjustScrolls, turtle._Screen._setscrollregion = centre, set_region
    screen_class.__init__, screen_class.update, screen_class._window_size = start, show, size_as_asked
    # Clearing the screen would turn the animation on again.
    screen_class._tracing = property(lambda screen: 0, lambda screen, value: None)
    screen_class.tracer = lambda screen, n=None, delay=None: 0 if n is None else None
    screen_class._delay = lambda screen, delay: None
    screen_class.mainloop = turtle._Screen.exitonclick = lambda screen: loop_while_busy(screen.cv._root())
    screen_class.textinput = lambda screen, title, prompt: answer_as(str)
    screen_class.numinput = lambda screen, title, prompt, *_, **__: answer_as(float)
    turtle.RawTurtle._drawturtle = lambda pen: None
    builtins.input = input_or_end


def wipe_drawing() -> None:
    """Before a case's code calls the student's functions. What their file drew by itself is no part of the answer."""
    turtle = sys.modules.get("turtle")
    if not turtle or not finishers:
        return
    turtle.TurtleScreen._RUNNING = True
    for pen in turtle.Turtle._screen.turtles() if turtle.Turtle._screen else []:
        settings = pen.pen()
        pen.reset()
        pen.pen(settings, pendown=True)


ADAPTERS = {"tkinter": adapt_tkinter, "tkinter.messagebox": adapt_dialogs, "turtle": adapt_turtle}


class AdaptingLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        ADAPTERS[module.__name__](module)


class Finder:
    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target) if name in ADAPTERS else None
        # A program's own turtle.py is left as it is.
        if spec is None or not spec.origin or not spec.origin.startswith(os.path.dirname(os.__file__)):
            return None
        spec.loader = AdaptingLoader(name, spec.origin)
        return spec


def sleep_unless_drawing(seconds: float) -> None:
    """Beside a turtle, a pause is only for someone to look. One that pauses for ever does so to keep its window open."""
    global pauses
    pauses += bool(finishers)
    if pauses and pauses % PAUSES_BETWEEN_SHOWINGS == 0:
        for root in roots:
            finish(root)
    sleep(0 if finishers else seconds)


sys.meta_path.insert(0, Finder)
time.sleep = sleep_unless_drawing  # type: ignore[assignment]
