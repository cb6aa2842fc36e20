0.6::hot; 0.6::cold.
%< add up to 1.2
