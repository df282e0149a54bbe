#include "tests/support/fake_queue.h"

static const char squeue[] =
	"queue=~/queue; [[ $1 != --clusters=* ]] || queue+=.${1#*=}\n"
	"[[ -e $queue ]] || { echo 'squeue: error: Socket timed out' >&2; exit 1; }\n"
	"[[ $* != *--Format=* ]] || exit 0 # it tells no more of one job\n"
	"while [[ $1 != -O ]]; do shift; done; IFS=, read -ra fields <<<\"$2\"; user=$(id -un)\n"
	"while read -r id state name reason; do\n"
	"  tasks=N/A used=5:00 nodes=cpu01; [[ $state != PENDING ]] || used=0:00 nodes=\n"
	"  [[ $id != *_* ]] || { tasks=${id#*_}; tasks=${tasks//[][]}; }\n"
	"  declare -A job=([JobArrayID]=$id [ArrayJobID]=${id%_*} [ArrayTaskID]=$tasks\n"
	"    [UserName]=$user [Account]=climate [Partition]=standard [QOS]=normal [State]=$state\n"
	"    [TimeLimit]=30:00 [TimeUsed]=$used [NumNodes]=1 [tres-alloc]=cpu=1 [NodeList]=$nodes\n"
	"    [Reason]=${reason:-None} [WorkDir]=$HOME [Name]=$name [JobID]=${id%[_+]*}\n"
	"    [BatchFlag]=1 [StdOut]=$HOME/$name.log [exit_code]=0 [OverSubscribe]=OK)\n"
	"  for field in \"${fields[@]}\"; do printf %s \"${job[${field%%:*}]}${field#*:}\"; done\n"
	"  echo\n"
	"done <$queue\n";

static const char scontrol[] =
	"[[ $* == *show* ]] || { echo scontrol \"$*\" >>~/actions; exit; }\n"
	"source <(grep -v instead $FAKE/fake-slurm | sed 's/^name=.*/name=scontrol/;/calls/d')\n";

const char *fake_queue_new(const char *jobs)
{
	const char *fake = fake_new();

	fake_shell(fake, "ln -s ../fake-slurm ../bin/scancel");
	fake_instead(fake, "squeue", squeue);
	fake_instead(fake, "scontrol", scontrol);
	fake_instead(fake, "scancel", "echo scancel $SLURM_CLUSTERS \"$*\" >>~/actions");
	fake_queue_set(fake, jobs);
	return fake;
}

void fake_queue_set(const char *fake, const char *jobs)
{
	fake_shell(fake, "printf %%s %s >next && mv next queue", test_quote(jobs));
}

const char *fake_queue_actions(const char *fake)
{
	return fake_shell(fake, "sed 's/ --verbose//' actions; rm actions").out;
}

void fake_queue_set_floor(const char *fake)
{
	fake_shell(fake, "mkdir -p .config/berth; echo '{format: 1, name: harbor, poll: 1 h}' "
			 ">.config/berth/site.yaml");
}
