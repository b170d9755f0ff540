#pragma once
#include <iostream>
#include <locale>
#include <vector>
#include <numeric>
