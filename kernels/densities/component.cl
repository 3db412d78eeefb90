// Makes the snippet that follows the density of a mixture's components, for mixture.cl.
#define log_density component_log_density
#define accumulate component_accumulate
