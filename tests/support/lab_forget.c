#include "tests/support/lab_forget.h"

#include "tests/support/lab.h"

/* Slurm looks for old jobs every MinJobAge seconds, but at most every ten. */
void lab_forget_ended_jobs(const char *lab)
{
	lab_shell(lab, "root", "echo MinJobAge=2 >>$SLURM_CONF");
	lab_await(lab, "scontrol reconfigure");
	lab_await(lab, "jobs=$(squeue -ah -t CD,F,CA,TO) && [[ -z $jobs ]]");
	lab_shell(lab, "root", "sed -i /^MinJobAge=2$/d $SLURM_CONF");
	lab_await(lab, "scontrol reconfigure");
	lab_await(lab, "scontrol show config | grep -q 'MinJobAge *= 300'");
}
