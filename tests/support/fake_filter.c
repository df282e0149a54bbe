#include "tests/support/fake_filter.h"

const char *fake_filter_new(const char *filter)
{
	const char *fake = fake_new();

	fake_shell(fake, "sed -i -e '/^JobSubmitPlugins/s/(null)/lua/' -e "
			 "'/^SLURM_VERSION/s/22.05.8/24.11.5/' ../demo/settings.txt");
	fake_instead(
		fake, "dry-run",
		text("job=\"$* $(cat)\"\n"
		     "refuse() { printf 'sbatch: error: %%s\\nallocation failure: Unspecified "
		     "error\\n' \"$1\" >&2; exit 1; }\n"
		     "take() { echo \"sbatch: Job 9 to start at 2026-12-25T12:00:00 using $3 "
		     "processors on nodes $2 in partition $1\" >&2; exit 0; }\n"
		     "%s\n[[ $job != *--deadline* ]] || refuse 'Too long'\ntake standard cpu01 1\n",
		     filter));
	return fake;
}

void fake_write_job(const char *fake, const char *options)
{
	test_write(text("%s/home/job.sh", fake), text("#!/bin/bash\n#SBATCH %s\ntrue\n", options));
}
