/* After berth caches --move, everything is still found, and an undo costs nothing. */
#include "tests/support/small_disks.h"

#define SAME_AS_BEFORE "[[ $(contents .) == \"$before\" ]];"

static void every_old_path_still_gives_its_file(void **state)
{
	on_small_disks(
		". $FIXTURES/stored-1/caches/home-before; put .apptainer/cache/a 4; put "
		".cache/torch/a 4;"
		"put data/outside 4; ln -s ../../data/outside .cache/torch/relative;"
		"ln -s ~/miniforge3/pkgs/p/lib/x.so miniforge3/envs/e/soft;"
		"sums=$(find .cache .apptainer miniforge3 ! -type d -exec md5sum {} +);" APPLY ";"
		"md5sum --quiet -c <<<\"$sums\"; [[ -L miniforge3/pkgs && -L .apptainer/cache ]];"
		"echo new >.cache/huggingface/hub/new; [[ -s scratch/hf_cache/hub/new ]];"
		"[[ $(" APPLY ") == *'already set up'* ]];" UNDO ";"
		"md5sum --quiet -c <<<\"$sums\"; [[ ! -L miniforge3/pkgs ]]");
}

static void only_caches_leave_home(void **state)
{
	on_small_disks(
		". $FIXTURES/stored-1/caches/home-before; put .cache/huggingface/lerobot/me/run 4;"
		"for move in '' --move; do berth caches --apply --yes $move;"
		"  new=$(in_new_shell '$HF_HOME');"
		"  [[ -s $new/accelerate/default_config.yaml && -s $new/lerobot/me/run ]]; done;"
		"[[ -z $(find scratch/ -type f | grep -E 'lerobot|accelerate|token') ]];" UNDO ";"
		"[[ -z $(ls -A scratch/) && -s .cache/huggingface/lerobot/me/run ]]");
}

static void links_lead_to_the_caches_when_no_start_up_file_can(void **state)
{
	struct ran ran = on_small_disks(
		"put .cache/huggingface/hub/model 0; put .cache/pip/a 0; put ./data 8; "
		"before=$(contents .);"
		"mkdir $TOP/scratch/far; remount size=8k .;" APPLY
		" --to $TOP/scratch/far && exit 1;"
		"[[ ! -e .bashrc && -L .cache/pip ]];"
		"[[ -f .cache/huggingface/hub/model && -f .cache/pip/a ]]; berth caches;"
		"remount size=2m .;" UNDO ";" SAME_AS_BEFORE);

	assert_contains(ran.err, "still found at its old place");
	assert_contains(ran.out, "outside home  ~/.cache/huggingface/hub");
}

static void a_home_with_no_inode_left_gets_its_link(void **state)
{
	on_small_disks("put .cache/pip/a 4; put .cache/pip/b 8; remount nr_inodes=40 .;"
		       "for i in {1..40}; do touch $i 2>/dev/null || true; done;" APPLY " || true;"
		       "[[ -L .cache/pip && -s .cache/pip/a && -s .cache/pip/b ]]");
}

/* On NFS, syncfs reports a write that failed for anyone on the mount. */
static void another_users_failed_write_does_not_fail_the_move(void **state)
{
	on_small_disks("cc -shared -fPIC -x c -o $TOP/failed.so - <<<'#include <errno.h>\n"
		       "int syncfs(int fd) { errno = ENOSPC; return -1; }';"
		       "put .cache/pip/a 4; export LD_PRELOAD=$TOP/failed.so "
		       "ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0;"
		       "sync -f . 2>/dev/null && exit 1;" APPLY ";"
		       "[[ -L .cache/pip && -s scratch/pip_cache/a ]]");
}

static void what_must_stay_is_left_among_links(void **state)
{
	struct ran ran = on_small_disks(
		"put .cache/pip/a/differs 4; put .cache/pip/a/b/c 4; put .cache/pip/d 4;"
		"mkfifo .cache/pip/pipe; put scratch/pip_cache/a/differs 4; before=$(contents .);"
		"sums=$(find .cache -type f -exec md5sum {} +);" APPLY ";" APPLY ";"
		"md5sum --quiet -c <<<\"$sums\"; [[ -L .cache/pip/a/b && -L .cache/pip/d ]];"
		"rm scratch/pip_cache/a/differs;" UNDO ";" SAME_AS_BEFORE);

	assert_contains(ran.err, "2 files stayed");
}

static void a_kill_after_the_link_is_cleared_away(void **state)
{
	on_small_disks("put .cache/pip/a/b 4; before=$(contents .);"
		       "killed() { cp -a scratch/pip_cache .cache/pip.berth-old; };" APPLY
		       "; killed;" APPLY "; [[ $(ls .cache) == pip ]]; killed;" UNDO
		       ";" SAME_AS_BEFORE);
}

static void hard_links_free_nothing_and_are_made_again(void **state)
{
	struct ran ran = on_small_disks(
		"put miniforge3/pkgs/p/lib 800; put miniforge3/pkgs/p.conda 200; mkdir -p "
		"any/where;"
		"ln miniforge3/pkgs/p/lib any/where/renamed; put .cache/pip/a 100; ln "
		".cache/pip/{a,b};"
		"cp -p miniforge3/pkgs/p.conda any/p.conda; size=$(du -s .); before=$(contents .);"
		"berth caches;" APPLY "; put ./filler 500;" UNDO "; rm filler;" SAME_AS_BEFORE
		"[[ $(du -s .) == \"$size\" && miniforge3/pkgs/p/lib -ef any/where/renamed ]];"
		"[[ ! any/p.conda -ef miniforge3/pkgs/p.conda ]]");

	assert_contains(ran.out, "Caches take 300K of home");
	assert_contains(ran.out, "That frees 200K");
	assert_contains(ran.out, "That takes 200K");
}

static void an_undo_that_cannot_fit_copies_nothing(void **state)
{
	struct ran ran = on_small_disks(
		"put .cache/pip/a 900; put .cache/torch/b 4;" APPLY "; put ./filler 1500;" UNDO
		" && exit 1; [[ -L .cache/torch && -L .cache/pip && -s .cache/pip/a ]]");

	assert_contains(ran.err, "the caches need 904K in home");
}

static void an_undo_says_that_later_files_stay_on_scratch(void **state)
{
	struct ran ran = on_small_disks(
		"put .cache/pip/a 4;" APPLY " >/dev/null; put .cache/pip/later 4;" UNDO
		"; [[ -s scratch/pip_cache/later && ! -e .cache/pip/later ]]");

	assert_contains(ran.out, "since --apply stays there");
}

static void a_file_of_two_caches_goes_back_to_both(void **state)
{
	on_small_disks("put .conda/pkgs/p/a 4; mkdir miniforge3; cp -a .conda/pkgs miniforge3;"
		       "touch {.conda,miniforge3}/pkgs/urls.txt; before=$(contents .);" APPLY
		       ";" UNDO ";" SAME_AS_BEFORE "[[ -z $(ls -A scratch/) ]]");
}

static void a_moved_file_counts_as_just_used(void **state)
{
	on_small_disks("put .cache/pip/a 4; touch ../start; touch -d 2020-01-01 .cache/pip/a;" APPLY
		       "; [[ $(stat -c %X scratch/pip_cache/a) -ge $(stat -c %Y ../start) ]];"
		       "[[ $(date -r scratch/pip_cache/a +%F) == 2020-01-01 ]]");
}

static void an_undo_after_a_purge_leaves_no_dead_link(void **state)
{
	on_small_disks("put .cache/pip/a 4; chmod 750 .cache/pip;" APPLY
		       "; rm -r scratch/pip_cache;"
		       "put scratch/conda_envs/made/conda-meta/history 1;" UNDO ";"
		       "[[ $(stat -c %F%a .cache/pip) == directory750 ]];"
		       "[[ -s .conda/envs/made/conda-meta/history ]]");
}

static void variables_that_outweigh_berths_are_heeded(void **state)
{
	struct ran ran = on_small_disks(
		"echo 'export HUGGINGFACE_HUB_CACHE=~/models CONDA_ENVS_PATH=/project/envs:/more "
		"HF_DATASETS_CACHE=/project/sets' >.bashrc; echo '. ~/.bashrc' >.profile;"
		"put models/a 8; berth caches;" APPLY "; [[ $(<.condarc) != *envs_dirs* ]];"
		"[[ $(in_new_shell '$HUGGINGFACE_HUB_CACHE $HF_DATASETS_CACHE') == "
		"  \"$HOME/scratch/hf_cache/hub /project/sets\" ]]");

	assert_contains(ran.out, "8K      1  in home       ~/models");
	assert_contains(ran.out, "conda-envs stays where you have it, at /project/envs.");
	assert_contains(ran.out, "What is in ~/models is not moved");
}

static void empty_caches_are_not_urged_to_move(void **state)
{
	assert_lacks(on_small_disks("mkdir -p .cache/pip; berth caches").out, "--move");
}

static void no_lines_are_exported_for_a_scratch_that_is_closed(void **state)
{
	assert_contains(on_small_disks("remount ro $TOP/scratch;"
				       "berth caches --exports && exit 1; true")
				.err,
			"Read-only file system");
}

/* The first release had transformers 4 and datasets fetch into the top of HF_HOME. */
static void applying_again_joins_what_the_first_release_split(void **state)
{
	on_small_disks(
		". $FIXTURES/stored-1/caches/unpack;"
		"top=~/scratch/hf_cache; put $top/models--b/blobs/1 4; put $top/imdb/train 4;"
		"put $top/models--c/blobs/1 4; put $top/hub/models--c/blobs/2 4; . .bashrc;" APPLY
		";"
		". .bashrc; [[ $TRANSFORMERS_CACHE == $top/hub && $HF_DATASETS_CACHE == "
		"$top/datasets ]];"
		"for place in $top $top/hub .cache/huggingface/hub; do"
		"  ls $place/models--{a/blobs/1,b/blobs/1,c/blobs/{1,2}}; done;"
		"ls $top/datasets/{imdb,squad}/train .cache/pip/a miniforge3/pkgs/p/lib/x.so;"
		"[[ $(" APPLY ") == *'already set up'* ]];" UNDO ";" SAME_AS_BEFORE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_old_path_still_gives_its_file),
		cmocka_unit_test(only_caches_leave_home),
		cmocka_unit_test(links_lead_to_the_caches_when_no_start_up_file_can),
		cmocka_unit_test(a_home_with_no_inode_left_gets_its_link),
		cmocka_unit_test(another_users_failed_write_does_not_fail_the_move),
		cmocka_unit_test(what_must_stay_is_left_among_links),
		cmocka_unit_test(a_kill_after_the_link_is_cleared_away),
		cmocka_unit_test(hard_links_free_nothing_and_are_made_again),
		cmocka_unit_test(an_undo_that_cannot_fit_copies_nothing),
		cmocka_unit_test(an_undo_says_that_later_files_stay_on_scratch),
		cmocka_unit_test(a_file_of_two_caches_goes_back_to_both),
		cmocka_unit_test(a_moved_file_counts_as_just_used),
		cmocka_unit_test(an_undo_after_a_purge_leaves_no_dead_link),
		cmocka_unit_test(variables_that_outweigh_berths_are_heeded),
		cmocka_unit_test(empty_caches_are_not_urged_to_move),
		cmocka_unit_test(no_lines_are_exported_for_a_scratch_that_is_closed),
		cmocka_unit_test(applying_again_joins_what_the_first_release_split),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
