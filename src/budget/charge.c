#include "budget/charge.h"

#include "base/text.h"
#include "model/job_lookup.h"
#include "model/payer.h"

struct currencies charge_currencies(const struct facts *facts, const struct job *job)
{
	struct payers payers = payers_find(facts, job_queue(facts, job), job->account, job->qos);

	if (!payers.is_known && !facts->credits) {
		return (struct currencies){0};
	}
	if (!payers.currencies.count) {
		/* The weights that it was billed by may be unread, or gone since. */
		bool is_weighted = known(job->billing) && job->billing != job->cpus;

		currencies_add(&payers.currencies, is_weighted
							   ? currency_of(facts, RESOURCE_BILLING)
							   : currency_without_budget(facts));
	}
	return payers.currencies;
}

/* Memory is in MiB. */
static int64_t amount_held(const struct job *job, const char *resource)
{
	const char *type = text_after(resource, RESOURCE_GPU ":");

	if (job_is_waiting(job)) {
		return UNKNOWN;
	}
	if (type && job->gpus && !text_equal_nocase(job->gpu_type, type)) {
		return job->gpu_type ? 0 : UNKNOWN;
	}
	if (text_equal(resource, RESOURCE_MEMORY)) {
		return known(job->mem_bytes) ? job->mem_bytes / MIB : UNKNOWN;
	}
	if (type || text_equal(resource, RESOURCE_GPU)) {
		return job->gpus;
	}
	if (text_equal(resource, RESOURCE_CPU)) {
		return job->cpus;
	}
	return text_equal(resource, RESOURCE_NODE) ? job->node_count : UNKNOWN;
}

int64_t charge_msu(const struct adapter *adapter, const struct facts *facts, const struct job *job,
		   struct currency currency, int64_t seconds)
{
	struct job counted = *job;

	if (!adapter->job_cost_msu) {
		return UNKNOWN;
	}
	if (!currency_is_su(currency)) {
		counted.billing = amount_held(job, currency.resource);
	}
	int64_t msu = adapter->job_cost_msu(facts, &counted, seconds);

	return known(msu) && text_equal(currency.resource, RESOURCE_MEMORY) ? msu / (GIB / MIB)
									    : msu;
}

/* Rates are by the hour, so a charge for whole seconds is a whole number of these. */
enum { PARTS_IN_MSU = 3600 };

int64_t charge_parts(const struct adapter *adapter, const struct facts *facts,
		     const struct job *job, struct currency currency, int64_t seconds)
{
	return charge_msu(adapter, facts, job, currency, amount_multiply(seconds, PARTS_IN_MSU));
}

int64_t charge_round(int64_t parts)
{
	return known(parts) ? amount_add(parts, PARTS_IN_MSU / 2) / PARTS_IN_MSU : UNKNOWN;
}

double charge_unused_share(const struct job *job)
{
	const struct job_detail *detail = job_detail_of(job);
	double cpu = amount_fraction(
		detail->cpu_ms, amount_multiply(amount_multiply(job->elapsed_s, job->cpus), 1000));
	double memory = amount_fraction(detail->peak_mem_bytes, job->mem_bytes);
	double used = cpu > memory ? cpu : memory;

	/* A job with GPUs pays for those, whatever its CPUs do. */
	if (job->gpus > 0) {
		used = amount_fraction(detail->gpu_percent, amount_multiply(job->gpus, 100));
	} else if (cpu < 0 || memory < 0 || job->gpus != 0 || job->gpu_shards != 0) {
		return -1;
	}
	if (used < 0) {
		return -1;
	}
	return used < 1 ? 1 - used : 0;
}

const char *charge_so_far(const struct cluster *cluster, const struct job *job, int64_t elapsed_s,
			  struct arena *arena)
{
	const struct adapter *adapter = cluster_adapter(cluster);
	struct facts facts = cluster_facts(cluster);
	struct currencies currencies = charge_currencies(&facts, job);
	int64_t wall_s = limit_or(job->wall_s, UNKNOWN);
	struct words parts = {0};

	for (size_t i = 0; i < currencies.count; i++) {
		struct currency currency = currencies.items[i];
		int64_t so_far_msu = charge_msu(adapter, &facts, job, currency, elapsed_s);
		int64_t max_msu = charge_msu(adapter, &facts, job, currency, wall_s);

		if (!known(so_far_msu) || (parts.count && max_msu == 0)) {
			continue;
		}
		words_printf(&parts, arena, "%s %s so far%s", format_su(so_far_msu).text,
			     facts.credits ? "credits (an estimate)" : currency_name(currency).text,
			     known(max_msu)
				     ? label_printf(", %s at most", format_su(max_msu).text).text
				     : "");
	}
	return parts.count ? words_join(arena, parts, "; ") : NULL;
}
