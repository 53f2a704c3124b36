"""The tags of format 1. Users' stores hold these names, so they never change."""

FORMAT_VERSION = "1"

KIND = "regbench.kind"  # "fit", "summary" or "leaderboard"
FORMAT = "regbench.format"
VERSION = "regbench.version"
SWEEP = "regbench.sweep"
REPEATED = "regbench.repeated"  # when a summary's sweep last found all its jobs done, in ms
FINGERPRINT = "regbench.fingerprint"  # of config, data and code together
CODE = "regbench.code"
DATA = "regbench.data"  # a digest of fixed data's source, such as a file; a draw has none
CONTENT = "regbench.content"  # a digest of the data as loaded, fixed or drawn
SCORED = "regbench.scored"  # a digest of the target, the weights and what decides the folds
COLUMNS = "regbench.columns"  # those of a table that are features, as a JSON list
TEST = "regbench.test"  # a digest of the test set's targets and weights
EFFECTS = "regbench.effects"  # how many effects.json holds, if the run has that file
GENERATOR = "regbench.generator"  # a digest of the source of a user's own kind of dataset
SOLVER = "regbench.solver"  # the one that ran
NOTES = "regbench.notes"
CAUTIONS = "regbench.cautions"  # what in the data would mislead, one a line
ERROR = "regbench.error"  # why a job failed
ROWS = "regbench.rows"  # shared by the rows of one leaderboard in the dashboard
MEMBERS = "regbench.members"  # the fits that such a row averages, each as seed:id

FITS = f"tags.`{KIND}` = 'fit'"  # as a filter

# "true" or "false"
CONVERGED = "regbench.converged"
TUNED = "regbench.tuned"
SYNTHETIC = "regbench.synthetic"
