striker(‘Müller’).
%       ^ use straight quotes
