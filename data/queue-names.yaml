# How berth guesses from its name what a queue or QOS is for. It does not pick such a queue for an
# ordinary job, and no automatic fix moves a job there.
#
# A word matches anywhere in the name, in either case. With ^ it must not follow a letter, and
# with $ no letter may follow it.
format: 1
testing: [debug, devel, dev$, test, interact]
spare-cycles: [scaveng, preempt, standby, backfill, besteffort, leftover, lowpri, ^low$, requeue,
  killable, ^spot$]
services: [xfer, transfer, datamover, ^viz, ^vis$, visual]
big-memory: [bigmem, highmem, himem, ^hmem, hugemem, largemem, high_mem, large_mem, high-mem,
  large-mem, ^fat$]
