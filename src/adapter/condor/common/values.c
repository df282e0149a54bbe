/* Small things that the readers and the rules share. */
#include "adapter/condor/condor.h"
#include "base/text.h"

#include <inttypes.h>

const char *condor_knob(const struct facts *facts, const char *name)
{
	return facts && facts->settings ? text_or(native_get(facts->settings->native, name), NULL)
					: NULL;
}

int condor_compare_version(const struct facts *facts, const char *version)
{
	const char *own = facts && facts->settings ? facts->settings->version : NULL;

	while (own && version) {
		int64_t a = amount_scan(&own), b = amount_scan(&version);

		if (a != b) {
			return compare64(a, b);
		}
		own = text_or(text_after(own, "."), "0");
		version = text_after(version, ".");
	}
	return own ? 0 : 1;
}

struct limit condor_wall(const struct ad *job, struct arena *arena)
{
	int64_t executing = ad_amount(job, "AllowedExecuteDuration", arena);
	int64_t whole = ad_amount(job, "AllowedJobDuration", arena);

	return limit_tighter(executing > 0 ? limit_of(executing, "the job") : NO_LIMIT,
			     whole > 0 ? limit_of(whole, "the job") : NO_LIMIT);
}

int64_t condor_gpus(const struct ad *job, struct arena *arena)
{
	return ad_find(job, "RequestGPUs") ? ad_amount(job, "RequestGPUs", arena) : 0;
}

bool condor_runs_dag(const struct job *job)
{
	return job->group && text_after(job_detail_of(job)->command, DAG_COMMAND) &&
	       text_equal(text_after(job->id, job->group), ".0");
}

const char *condor_project(const struct ad *job, struct arena *arena)
{
	return text_or(ad_text(job, "ProjectName", arena),
		       text_or(ad_text(job, "AcctGroup", arena), NULL));
}

struct label condor_size(int64_t bytes)
{
	if (bytes % GIB == 0) {
		return label_printf("%" PRId64 "GB", bytes / GIB);
	}
	return bytes % MIB == 0 ? label_printf("%" PRId64 "MB", bytes / MIB)
				: label_printf("%" PRId64 "KB", (bytes - 1) / KIB + 1);
}

struct label condor_amount_phrase(enum field field, int64_t amount)
{
	if (field == FIELD_CPUS || field == FIELD_GPUS) {
		return format_counted(amount, field == FIELD_CPUS ? "CPU" : "GPU");
	}
	return label_printf(
		"%s of %s",
		format_bytes(amount_multiply(amount, field == FIELD_DISK ? KIB : MIB)).text,
		field == FIELD_DISK ? "disk" : "memory");
}
