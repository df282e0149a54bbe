#include "adapter/pbs/server/resources.h"

#include "base/text.h"
#include "check/published.h"

#include <string.h>

/* OpenPBS 23.06's master_resc_def_all.xml, with the ngpus that nearly every site adds. */
#define OF_HOSTS \
	"accelerator,accelerator_group,accelerator_memory,accelerator_model,aoe,arch,eoe,hbmem," \
	"host,mem,mpiprocs,naccelerators,ncpus,ngpus,ompthreads,vmem,vnode,vntype"
#define OF_JOBS \
	"cput,file,hpm,max_walltime,min_walltime,nice,nodes,pcap_accelerator,pcap_node,pcput," \
	"pgov,place,pmem,preempt_targets,pstate,pvmem,resc,select,site,software,ssinodes,walltime"
#define FOR_MANAGERS \
	"cpupercent,energy,exec_vnode,nchunk,nodect,nodemask,partition,pe_mask,soft_walltime," \
	"start_time"

/* With the other dialect's words for a job's size, of which the script's reader complains. */
static const char *const built_in[DIALECT_COUNT] = {
	[DIALECT_PRO] = COMMON_RESOURCES ",ppn," OF_HOSTS "," OF_JOBS "," FOR_MANAGERS,
	[DIALECT_TORQUE] = COMMON_RESOURCES
	","
	"advres,cpuclock,ddisk,deadline,depend,dmem,energy_used,epilogue,excludenodes,feature,"
	"flags,gattr,geometry,gmetric,gres,hostlist,image,jgroup,jobflags,latency,loglevel,"
	"maxmem,maxproc,minpreempttime,minprocspeed,minwclimit,mppdepth,mppmem,mppnodes,"
	"mppnppn,mppwidth,naccesspolicy,nallocpolicy,neednodes,nmatchpolicy,nodeset,opsys,os,"
	"other,partition,pref,procs_bitmap,prologue,qos,queuejob,reqattr,resfailpolicy,rmtype,"
	"sid,signal,size,stagein,template,termtime,tpn,trig,trl,var",
};

/* A resource as the job asks for it. */
struct asked_resource {
	const char *name, *value;
	const struct qsub_setting *setting; /* NULL for one of the server's defaults */
	bool in_chunk;
};

struct resource_check {
	struct qsub_script *script;
	const struct facts *facts;
	bool routed;
	const char *doubt;
};

static bool has_flag(const struct facts *facts, const char *name, char flag)
{
	return facts->settings &&
	       strchr(text_or(pbs_attribute(facts->settings->native, "resource_flag", name), ""),
		      flag);
}

static const char *type_of(const struct facts *facts, const char *name)
{
	return pbs_attribute(facts->settings->native, "resource_type", name);
}

bool pbs_resource_is_of_hosts(const struct facts *facts, const char *name)
{
	return pbs_list_has(OF_HOSTS, name) || has_flag(facts, name, 'h') ||
	       (facts->inventory && pbs_nodes_report(facts->inventory, name));
}

/* As the "ngpus" of "resources_max.ngpus", or in Torque's list of the site's own. */
static bool mentions(struct native attributes, const char *name)
{
	for (size_t i = 0; i < attributes.count; i++) {
		const char *key = attributes.items[i].key, *dot = strchr(key, '.');

		if (text_equal_nocase(dot ? dot + 1 : NULL, name) ||
		    (text_equal(key, "extra_resc") &&
		     pbs_list_has(attributes.items[i].value, name))) {
			return true;
		}
	}
	return false;
}

/* Whether a node, a queue or the server says what it has of NAME. */
static bool is_offered(const struct facts *facts, const char *name)
{
	bool found = pbs_nodes_report(facts->inventory, name) ||
		     pbs_attribute(facts->settings->native, AVAILABLE, name);

	for (size_t i = 0; i < facts->queues->count; i++) {
		found = found || pbs_attribute(facts->queues->items[i].native, AVAILABLE, name);
	}
	return found;
}

static bool is_the_sites(const struct facts *facts, const char *name)
{
	bool found =
		mentions(facts->settings->native, name) || pbs_nodes_report(facts->inventory, name);

	for (size_t i = 0; i < facts->queues->count; i++) {
		found = found || mentions(facts->queues->items[i].native, name);
	}
	return found;
}

const char *pbs_sign_of_hooks(const struct facts *facts)
{
	if (!facts->settings || !facts->queues || !facts->inventory) {
		return NULL;
	}
	for (size_t i = 0; i < facts->settings->native.count; i++) {
		const char *name =
			text_after(facts->settings->native.items[i].key, "resource_type.");

		if (name && !pbs_resource_is_of_hosts(facts, name) && !has_flag(facts, name, 'q') &&
		    !is_offered(facts, name)) {
			return name;
		}
	}
	return NULL;
}

/* The resource that an unknown one is most likely a slip for; or NULL. */
static const char *meant_by(const struct resource_check *check, struct asked_resource asked)
{
	struct arena *arena = check->script->arena;
	struct native defined = check->facts->settings->native;
	struct words names = words_split(
		arena, asked.in_chunk ? "ncpus,ngpus,mem,mpiprocs" : COMMON_RESOURCES, ",");

	if (pbs_list_has("time,memory", asked.name)) {
		return text_equal(asked.name, "time") ? "walltime" : "mem";
	}
	for (size_t i = 0; i < defined.count; i++) {
		words_add_if_set(&names, arena, text_after(defined.items[i].key, "resource_type."));
	}
	return words_nearest(names, asked.name);
}

static void doubt(struct resource_check *check, const char *why)
{
	check->doubt = text_or(check->doubt, why);
}

static void report_unknown(struct resource_check *check, struct asked_resource asked)
{
	struct qsub_script *script = check->script;
	struct report *report = script->report;
	bool pro = script->dialect == DIALECT_PRO, is_switch = !asked.in_chunk && !*asked.value;
	bool dropped = pro && check->routed;
	const char *meant = is_switch ? NULL : meant_by(check, asked);
	const char *consequence =
		dropped ? "PBS prints an id and then deletes the job" : "qsub refuses the job";
	enum verdict before = report->result.verdict;

	if (!meant && facts_published(check->facts)) {
		report_unpublished(
			report, FIELD_NONE,
			arena_printf(script->arena, "whether it has a resource '%s'", asked.name));
		return;
	}
	if (is_switch ||
	    (!meant && pro && !native_get(check->facts->settings->native, RESOURCES_LISTED))) {
		doubt(check, arena_printf(script->arena,
					  "berth sees no resource '%s' here. Unless the site has "
					  "it, or a hook or a wrapper of qsub takes it, %s.",
					  asked.name, consequence));
		return;
	}
	struct finding *finding =
		qsub_report(script, asked.setting, RULE_UNKNOWN_RESOURCE,
			    asked.in_chunk ? FIELD_FEATURES : FIELD_NONE,
			    "This cluster has no resource '%s', so %s.", asked.name, consequence);
	struct qsub_change change = {'l', meant, asked.value, false, asked.setting};

	report_advise(report, finding, "%s '%s'.", meant ? "Write" : "Remove",
		      text_or(meant, asked.name));
	if (!asked.in_chunk && asked.setting) {
		change.removes = finding->edits_lose = !meant;
		finding->edits = qsub_edit(script, change);
	}
	if (dropped) {
		report->result.verdict = before;
		report_raise(report, VERDICT_NEVER_STARTS);
	}
}

/* What a value of TYPE has to be, if VALUE is not that; else NULL. */
static const char *form_it_lacks(const char *type, const char *value, struct arena *arena)
{
	if (text_equal(type, "long") &&
	    !known(amount_parse(value + (*value == '+' || *value == '-')))) {
		return "a whole number";
	}
	if (text_equal(type, "size") && !known(pbs_bytes(value))) {
		return "a size, such as 4gb";
	}
	return text_equal(type, "boolean") &&
			       !pbs_list_spelling("true,false,t,f,y,n,1,0", value, arena)
		       ? "true or false"
		       : NULL;
}

/* Why OpenPBS refuses a resource that it knows, as the end of a sentence; or NULL. */
static const char *objection(const struct resource_check *check, struct asked_resource asked)
{
	const struct qsub_script *script = check->script;
	const struct facts *facts = check->facts;
	const char *name = asked.name, *type = type_of(facts, name);
	const char *form = *asked.value ? form_it_lacks(type, asked.value, script->arena) : NULL;
	bool of_hosts = pbs_resource_is_of_hosts(facts, name);

	if (asked.in_chunk && !of_hosts && (type || pbs_list_has(OF_JOBS "," FOR_MANAGERS, name))) {
		return "in a chunk: it belongs to the whole job, so give it an -l of its own";
	}
	if (pbs_list_has(FOR_MANAGERS, name) || has_flag(facts, name, 'r')) {
		return "from a user: only the site may set it";
	}
	if (!asked.in_chunk && of_hosts && qsub_sent_value(script, 'l', "select")) {
		return asked.setting && qsub_find(script, 'l', "select")
			       ? "together with -l select; put it in the chunks"
			       : "together with -l select, and the server's default_qsub_arguments "
				 "add one of the two";
	}
	return form ? arena_printf(script->arena, "unless it is %s", form) : NULL;
}

/* OWN is the spelling of a resource that is built in, or NULL. */
static bool is_in_wrong_case(const struct facts *facts, const char *name, const char *own,
			     struct arena *arena)
{
	return own ? !text_equal(name, own)
		   : type_of(facts, name) &&
			       !native_get(facts->settings->native,
					   arena_printf(arena, "resource_type.%s", name));
}

static void check_resource(struct resource_check *check, struct asked_resource asked)
{
	struct qsub_script *script = check->script;
	const char *own = pbs_list_spelling(built_in[script->dialect], asked.name, script->arena);
	const char *typed = asked.name;

	asked.name = text_or(own, asked.name);
	if (!own && !is_the_sites(check->facts, asked.name)) {
		report_unknown(check, asked);
		return;
	}
	if (script->dialect == DIALECT_TORQUE || facts_published(check->facts)) {
		return;
	}
	const char *why = qsub_refuses(script) ? NULL : objection(check, asked);
	bool is_placed = !own || (pbs_list_has(OF_HOSTS, own) &&
				  !pbs_list_has(NOT_OF_NODES ",ncpus,ngpus,mem,host,vnode", own));

	if (why) {
		qsub_report(script, asked.setting, RULE_BAD_VALUE, FIELD_NONE,
			    "qsub refuses '%s' %s.", asked.name, why);
	} else if (own && !asked.in_chunk && !*asked.value) {
		doubt(check,
		      arena_printf(script->arena, "-l %s has no value; write %s=VALUE.", own, own));
	} else if (asked.in_chunk && is_in_wrong_case(check->facts, typed, own, script->arena)) {
		doubt(check, arena_printf(script->arena,
					  "qsub takes '%s' in any case, but the scheduler may then "
					  "pass the job over. Write it as the site does.",
					  typed));
	} else if (is_placed && !is_offered(check->facts, asked.name)) {
		doubt(check,
		      arena_printf(
			      script->arena,
			      "No node, queue or server says what it has of '%s'. The site's hooks "
			      "or its scheduler decide what that does, and berth cannot read them.",
			      asked.name));
	}
}

/* Torque takes any property in its nodes. */
static void check_chunks(struct resource_check *check, struct asked_resource whole)
{
	struct arena *arena = check->script->arena;
	struct words seen = {0};
	struct chunks chunks;
	struct error ignored;

	if (check->script->dialect != DIALECT_PRO || !pbs_list_has("select,nodes", whole.name) ||
	    !chunks_parse(whole.value, text_equal(whole.name, "select"), arena, &chunks,
			  &ignored)) {
		return;
	}
	for (size_t i = 0; i < chunks.count && seen.count < MAX_FEATURES; i++) {
		for (size_t k = 0; k < chunks.items[i].features.count; k++) {
			const char *feature = chunks.items[i].features.items[k];

			if (!words_contain(seen, feature) && !text_after(feature, "cpp=")) {
				words_add(&seen, arena, feature);
				check_resource(check, (struct asked_resource){
							      feature_name(feature, arena),
							      text_or(feature_value(feature), ""),
							      whole.setting, true});
			}
		}
	}
}

/* These go together in ways that the script's own settings do not show. */
static void check_pairs(struct qsub_script *script)
{
	const struct qsub_setting *most = qsub_find(script, 'l', "max_walltime");
	const char *least = qsub_sent_value(script, 'l', "min_walltime");

	if (most && !least) {
		qsub_refuse(script, most, FIELD_TIME, "it needs a min_walltime too");
	} else if (most && pbs_amount("walltime", least) > pbs_amount("walltime", most->value)) {
		qsub_refuse(script, most, FIELD_TIME, "it is less than min_walltime");
	}
	if (qsub_sent_value(script, 'l', "place") && !qsub_sent_value(script, 'l', "select")) {
		report_line(script->report, RULE_CONFLICT, 0,
			    "The server's default_qsub_arguments add -l place, which qsub takes "
			    "only with -l select.")
			->fix = "Ask for the job's CPUs with -l select.";
	}
}

const char *pbs_check_resources(struct qsub_script *script, bool routed)
{
	struct resource_check check = {script, script->input->facts, routed, NULL};
	struct native resources = qsub_sent_resources(script);

	if (script->dialect == DIALECT_PRO && !qsub_refuses(script)) {
		check_pairs(script);
	}
	if (!check.facts->settings || !check.facts->queues || !check.facts->inventory) {
		return NULL;
	}
	for (size_t i = 0;
	     i < resources.count &&
	     !(script->report->result.verdict > VERDICT_UNKNOWN && report_is_full(script->report));
	     i++) {
		struct asked_resource asked = {resources.items[i].key, resources.items[i].value,
					       qsub_find(script, 'l', resources.items[i].key),
					       false};

		check_resource(&check, asked);
		check_chunks(&check, asked);
	}
	return check.doubt;
}
