use strict;
use File::Temp "tempfile";
use List::Util "sum";
my ($copy) = tempfile(UNLINK => 1);
<STDIN>;
print sum(split " ", <STDIN>), "\n";
