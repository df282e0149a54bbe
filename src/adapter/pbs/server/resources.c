/* The names that a server knows as resources: its own, and those that the site has added. */
#include "adapter/pbs/pbs.h"
#include "adapter/pbs/server/queue_test.h"
#include "base/text.h"
#include "check/published.h"

#include <string.h>

/* With the other dialect's words for a job's size, of which the script's reader complains. */
#define COMMON_RESOURCES \
	"arch,cput,file,host,mem,ncpus,nice,nodect,nodes,pcput,pmem,pvmem,software,vmem,walltime," \
	"select,place,ngpus,gpus,mpiprocs,procs,"

static const char *const built_in[DIALECT_COUNT] = {
	[DIALECT_PRO] = COMMON_RESOURCES
	"ppn,accelerator,accelerator_memory,accelerator_model,aoe,energy,eoe,hbmem,"
	"max_walltime,min_walltime,naccelerators,nchunk,ompthreads,preempt_targets,site,"
	"soft_walltime,start_time,vnode,vntype,cpp",
	[DIALECT_TORQUE] = COMMON_RESOURCES
	"advres,cpuclock,ddisk,deadline,depend,dmem,energy_used,epilogue,excludenodes,feature,"
	"flags,gattr,geometry,gmetric,gres,hostlist,image,jgroup,jobflags,latency,loglevel,"
	"maxmem,maxproc,minpreempttime,minprocspeed,minwclimit,mppdepth,mppmem,mppnodes,"
	"mppnppn,mppwidth,naccesspolicy,nallocpolicy,neednodes,nmatchpolicy,nodeset,opsys,os,"
	"other,partition,pref,procs_bitmap,prologue,qos,queuejob,reqattr,resfailpolicy,rmtype,"
	"sid,signal,size,stagein,template,termtime,tpn,trig,trl,var",
};

/* As the "ngpus" of "resources_max.ngpus", or in a list of the site's own. */
static bool mentions(struct native attributes, const char *name)
{
	for (size_t i = 0; i < attributes.count; i++) {
		const char *key = attributes.items[i].key, *dot = strchr(key, '.');

		if (text_equal_nocase(dot ? dot + 1 : NULL, name) ||
		    (pbs_list_has(DEFINED_RESOURCE ",extra_resc", key) &&
		     pbs_list_has(attributes.items[i].value, name))) {
			return true;
		}
	}
	return false;
}

static bool is_known(const struct qsub_script *script, const char *name)
{
	const struct facts *facts = script->input->facts;
	bool found = pbs_list_has(built_in[script->dialect], name) ||
		     mentions(facts->settings->native, name);

	for (size_t i = 0; i < facts->queues->count; i++) {
		found = found || mentions(facts->queues->items[i].native, name);
	}
	for (size_t i = 0; i < facts->inventory->kind_count; i++) {
		found = found || native_get(facts->inventory->kinds[i]->native, name);
	}
	return found;
}

static void report_unknown(struct qsub_script *script, const struct qsub_setting *setting,
			   const char *name)
{
	static const char *const typos[][2] = {{"time", "walltime"}, {"memory", "mem"}};
	bool whole = name == setting->name;
	const char *meant = words_nearest(
		words_split(script->arena, whole ? COMMON_RESOURCES : "ncpus,ngpus,mem,mpiprocs",
			    ","),
		name);

	for (size_t i = 0; i < COUNT_OF(typos); i++) {
		if (text_equal(name, typos[i][0])) {
			meant = typos[i][1];
		}
	}
	if (facts_published(script->input->facts) && !meant) {
		report_unpublished(
			script->report, FIELD_NONE,
			arena_printf(script->arena, "whether it has a resource '%s'", name));
		return;
	}
	struct finding *finding =
		report_line(script->report, RULE_UNKNOWN_RESOURCE, qsub_line(script, setting),
			    "This cluster has no resource '%s', so qsub refuses the job.", name);
	struct qsub_change change = {'l', meant, setting->value, false, setting};

	finding->field = whole ? FIELD_NONE : FIELD_FEATURES;
	report_advise(script->report, finding, "%s '%s'.", meant ? "Write" : "Remove",
		      text_or(meant, name));
	if (whole) {
		change.removes = finding->edits_lose = !meant;
		finding->edits = qsub_edits(script, (struct qsub_changes){&change, 1});
	}
}

/* Adds to UNKNOWN the names in SETTING's chunks that OpenPBS lacks. Torque takes any there. */
static void find_in_chunks(const struct qsub_script *script, const struct qsub_setting *setting,
			   struct words *unknown)
{
	struct chunks chunks;
	struct error ignored;

	if (script->dialect != DIALECT_PRO || !pbs_list_has("select,nodes", setting->name) ||
	    !chunks_parse(setting->value, text_equal(setting->name, "select"), script->arena,
			  &chunks, &ignored)) {
		return;
	}
	for (size_t i = 0; i < chunks.count && unknown->count < MAX_FEATURES; i++) {
		for (size_t k = 0; k < chunks.items[i].features.count; k++) {
			const char *name =
				feature_name(chunks.items[i].features.items[k], script->arena);

			if (!is_known(script, name)) {
				words_add_unique(unknown, script->arena, name);
			}
		}
	}
}

void pbs_check_resources(struct qsub_script *script)
{
	const struct facts *facts = script->input->facts;

	if (!facts->settings || !facts->queues || !facts->inventory) {
		return;
	}
	for (size_t i = 0; i < script->setting_count; i++) {
		const struct qsub_setting *setting = &script->settings[i];
		struct words unknown = {0};

		if (setting->letter != 'l' ||
		    (qsub_refuses(script) && report_is_full(script->report))) {
			continue;
		}
		if (!is_known(script, setting->name)) {
			words_add(&unknown, script->arena, setting->name);
		}
		find_in_chunks(script, setting, &unknown);
		for (size_t k = 0; k < unknown.count; k++) {
			report_unknown(script, setting, unknown.items[k]);
		}
	}
}
