"""What the NES game's work costs in processor cycles, and what happens when it outlasts a frame.

The rules are in the package above, and know nothing of time. From `TIMED_LEVEL` on, a game is
played by `frame.timed_step`, which calls the same rules and adds up their costs. No processor is
emulated: every number here is the cost of a stretch of the program, as measured in FCEUX 2.6.5.

| Module | Job |
|---|---|
| `state`, `timing` | The fields of the count; starting it. The plain step needs only these two |
| `frame` | The timed step |
| `clock` | The length of a frame, and the cost of the tick |
| `menus`, `phases`, `sound` | The cost of frames that always fit |
| `work` | The work that a tick can interrupt, with its parts `rounds`, `sprites` and `jumps` |
| `odds` | All the outcomes of a `score` frame whose jitter is unknown |
| `tables` | The measured tables |

The *tick* is the vertical blank's interrupt. The *jitter* is how late it is taken, 0 to 5 cycles,
since the loop in which the program waits for it is 6 cycles long. An *overrun* is work that is
unfinished when the next tick is due. A *checkpoint* is a place in the work at which the tick can
be taken, and it is *hit* if the tick is due by then.
"""
